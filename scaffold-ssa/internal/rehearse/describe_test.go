package rehearse

import (
	"errors"
	"testing"
)

func TestTheErrorOfABuildKeepsItsAdvice(t *testing.T) {
	err := errors.New("cannot build it:\n    a.go: no module\n    b.go: no module\n  run once online")
	if got := inOneLine(err); got != "cannot build it: a.go: no module; run once online" {
		t.Errorf("got %q", got)
	}
}
