package animation

import (
	"fmt"
	"math"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
)

// maxLoopCount is the maximum number of loops of a clip in one frame whose events are reported.
const maxLoopCount = 1024

// A playbackInterval is the interval that a clock traversed in one frame.
type playbackInterval struct {
	// from and to lie within a period: one length, or two in ping-pong.
	from, to, length float64
	// loopCount counts the times that it passed the end of the period, or the start when negative.
	loopCount float64
	// rate is the playback rate, or 0 if the clock did not advance.
	rate     float64
	mode     components.Mode
	finished bool
}

func (s *playbackInterval) period() float64 {
	if s.mode == components.PingPong {
		return 2 * s.length
	}
	return s.length
}

// mirrorPingPongTime converts a time in the reverse half of a ping-pong to a time in the clip.
func (s *playbackInterval) mirrorPingPongTime(time float64) float64 {
	if time > s.length {
		return 2*s.length - time
	}
	return time
}

// advance advances time by rate × seconds, over a clip of this length.
func (s *playbackInterval) advance(time *float64, rate, seconds, length float64, mode components.Mode, wasFinished bool) {
	*s = playbackInterval{length: length, mode: mode}
	if seconds > 0 {
		s.rate = rate
	}
	switch period := s.period(); {
	case mode == components.Once:
		if s.from = clamp(*time, length); rate < 0 && s.from == 0 && !wasFinished {
			s.from = length
		}
		s.to = clamp(s.from+rate*seconds, length)
		heldAtEnd := rate == 0 && wasFinished && (s.to == 0 || s.to == length)
		if s.finished = rate > 0 && s.to == length || rate < 0 && s.to == 0 || heldAtEnd; s.finished && wasFinished && s.from == s.to {
			s.rate = 0
		}
	case period > 0:
		s.from, _ = wrap(*time, period)
		s.to, s.loopCount = wrap(s.from+rate*seconds, period)
	default:
		s.rate = 0
	}
	*time = s.to
}

func clamp[T float32 | float64](x, limit T) T {
	if x > 0 {
		return min(x, limit)
	}
	return 0 // for NaN too
}

// wrap brings a time into [0, period), and returns the number of periods subtracted.
func wrap(time, period float64) (wrapped, loopCount float64) {
	if time >= 0 && time < period {
		return time, 0
	}
	if wrapped = math.Mod(time, period); wrapped < 0 {
		wrapped += period
	}
	if !(wrapped < period) {
		wrapped = 0
	}
	return wrapped, math.Round((time - wrapped) / period)
}

// isEventInClip reports whether an event is valid and belongs to a clip.
func (p *poseEvaluator) isEventInClip(event components.Event, c *clip) bool {
	// The tolerance allows for a duration that the game has rounded.
	const tolerance = 1e-3
	source, err := p.model.Clip(event.Clip)
	if err == nil && !(event.Time >= 0 && event.Time <= float64(source.Duration)+tolerance) {
		err = fmt.Errorf("it is at %v s, but clip %q lasts %v s", event.Time, source.Name, source.Duration)
	}
	if err != nil && p.markFailed() {
		p.fail(fmt.Errorf("event %q: %w", event.Name, err))
	}
	return err == nil && source == c.Clip
}

// emitEvents reports the events of a clip that the interval s crossed.
func (p *poseEvaluator) emitEvents(c *clip, s *playbackInterval) {
	if s.rate == 0 {
		return
	}
	for _, event := range p.item.Animator.Events {
		if !p.isEventInClip(event, c) {
			continue
		}
		at := clamp(event.Time, s.length)
		if s.length != float64(c.Duration) {
			at = computeEventPhase(event, c)
		}
		p.emitEvent(event, at, s)
		if s.mode == components.PingPong && at > 0 && at < s.length {
			p.emitEvent(event, 2*s.length-at, s)
		}
	}
}

// emitEvent reports an event once for each time that the interval s crossed at. An interval includes its start and not its end, which
// is the start of the next, unless the clip finishes there.
func (p *poseEvaluator) emitEvent(event components.Event, at float64, s *playbackInterval) {
	direction, loopCount := math.Copysign(1, s.rate), math.Abs(s.loopCount)
	for loopsAgo := range int(min(loopCount, maxLoopCount)) + 1 {
		sinceStart, untilEnd := (at-s.from)*direction, (s.to-at)*direction
		if float64(loopsAgo) == loopCount && sinceStart < 0 || loopsAgo == 0 && (untilEnd < 0 || untilEnd == 0 && !s.finished) {
			continue
		}
		ago := (untilEnd + float64(loopsAgo)*s.period()) / math.Abs(s.rate)
		p.events = append(p.events, systems.Event{Event: event, ID: p.item.ID, Item: int(p.system.frame.Order[p.slot]), Ago: ago})
	}
}
