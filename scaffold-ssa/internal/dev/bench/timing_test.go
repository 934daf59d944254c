package main

import (
	"slices"
	"testing"
	"time"
)

func TestMediansLeaveOutTheFirstRun(t *testing.T) {
	var turns string
	thing := func(name string, times ...time.Duration) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			turns += name
			took := times[0]
			times = times[1:]
			return took, nil
		}
	}
	got, err := bench{rounds: 3}.medians(thing("a", 100, 3, 1, 2), thing("b", 100, 5, 9, 4))
	if err != nil || !slices.Equal(got, []time.Duration{2, 5}) {
		t.Errorf("got %v and %v, want the medians 2 and 5", got, err)
	}
	if turns != "abababab" {
		t.Errorf("they ran in the order %s, and should take turns", turns)
	}
}
