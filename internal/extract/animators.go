package extract

import (
	"fmt"
	"reflect"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/hashindex"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// sharedAnimators finds the Animators that several added items share, which the entities of an ecs world cannot do.
// One item owns each, so that it advances once, on one thread. The others get a copy.
type sharedAnimators struct {
	// active is true if the last frame had some.
	active            bool
	owners            hashindex.Table
	animated, sharers []int
	copies            []components.Animator
}

func (s *sharedAnimators) resolve(store *scene.Store, items []systems.Item, slots []int32) (err error) {
	s.animated, s.sharers = s.animated[:0], s.sharers[:0]
	for i := range items {
		if items[i].Animator != nil {
			s.animated = append(s.animated, i)
		}
	}
	getKey := func(i int) uint64 { return uint64(reflect.ValueOf(items[i].Animator).Pointer()) }
	s.owners.Reset(len(s.animated))
	// The first item that can play an Animator's clip owns it, or else the first that has a model.
	for _, canOwn := range [...]func(*systems.Item) bool{hasClip, hasModel, func(*systems.Item) bool { return true }} {
		for _, i := range s.animated {
			if _, owned := s.owners.Find(getKey(i)); !owned && canOwn(&items[i]) {
				s.owners.Insert(getKey(i), i)
			}
		}
	}
	for _, i := range s.animated {
		index, _ := s.owners.Find(getKey(i))
		item, owner, instance := &items[i], &items[index], &store.Instances[slots[i]]
		if instance.Animator, instance.ClockModel = item.Animator, nil; index == i {
			continue
		}
		s.sharers = append(s.sharers, i)
		if hasModel(item) && item.Mesh.Model != owner.Mesh.Model {
			instance.ClockModel = owner.Mesh.Model
		}
		if item.Animator.Root.Mode == components.RootApply && item.Transform != nil && item.Transform == owner.Transform && err == nil {
			err = fmt.Errorf("%s: root motion would move the Transform that it shares twice; give it a Parent instead", store.Describe(int(slots[i])))
		}
	}
	s.copies, s.active = resize.Zeroed(s.copies, len(s.sharers)), len(s.sharers) > 0
	for c, i := range s.sharers {
		s.copies[c], store.Instances[slots[i]].Animator = *items[i].Animator, &s.copies[c]
	}
	return err
}

func hasModel(item *systems.Item) bool { return item.Mesh != nil && item.Mesh.Model != nil }

func hasClip(item *systems.Item) bool {
	if !hasModel(item) {
		return false
	}
	name := item.Animator.Clip
	if blend := item.Animator.Blend; blend != nil && len(blend.Points) > 0 {
		name = blend.Points[0].Clip
	}
	_, err := item.Mesh.Model.Clip(name)
	return err == nil
}
