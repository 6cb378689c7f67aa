package main

import (
	"math"
	"testing"
)

// A leg whose IK target is out of range locks straight, and its foot leaves its path.
func TestLegsNeverLock(t *testing.T) {
	for _, c := range clips {
		for k := range keysPerClip {
			p := c.pose(float64(k) / keysPerClip)
			for _, s := range sides {
				if knee := p[s.joint(lowerLeg)].rotation; !(math.Abs(knee.V[0]) > 0.01) {
					t.Errorf("%s, key %d: %s is straight", c.name, k, skeleton[s.joint(lowerLeg)].name)
				}
			}
		}
	}
}
