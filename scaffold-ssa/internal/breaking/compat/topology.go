package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var topologyChanged = report.DefineBreaking(9, "topology-changed",
	"A list type, list key, map type or struct type changed, and with it who owns what.")

// howToGetKeys is the fix for a list that stops being atomic, which is a change that the lint rules advise.
const howToGetKeys = "to release it: 1. see that no stored list repeats a key, as its next apply would be refused; " +
	"2. say in the release notes that the list's last writer owns none of its items until it applies again, " +
	"so one that it drops in that first apply stays; 3. accept this finding; " +
	"4. release it before any controller relies on it"

func (c *comparison) compareTopology(f field) {
	was, is := describeTopology(f.old), describeTopology(f.new)
	if was == is {
		return
	}
	how := wording{
		change: fromTo("topology", was, is),
		what:   fmt.Sprintf("was %s and is now %s, ", was, is),
		fix:    "keep the old marker; or release the change on its own, tell users, and accept this finding",
	}
	isList := f.old.Type == "array"
	nowAtomic := crdschema.TopologyOf(f.new) == crdschema.Atomic
	switch {
	case f.isShared() && nowAtomic:
		how.what += "so managers who shared it now conflict"
		c.report(topologyChanged, f.at, how)
	case f.isShared():
		how.what += "which changes who owns what in stored objects"
		if isList && crdschema.TopologyOf(f.old) == crdschema.Atomic {
			how.fix = howToGetKeys
		}
		c.report(topologyChanged, f.at, how)
	case isList && !nowAtomic:
		how.what += "so items that repeat are refused"
		how.fix = inNewVersion
		c.report(tightened, f.at, how)
	case isList && f.isReadByRule():
		how.what += "so a CEL rule that compares it now minds the order of its items"
		how.fix = unlessLooser
		c.report(tightened, f.at, how)
	}
}

func describeTopology(s *crdschema.Schema) string {
	topology := crdschema.TopologyOf(s)
	switch topology {
	case crdschema.Map:
		return "a map list keyed by " + strings.Join(slices.Sorted(slices.Values(s.XListMapKeys)), " and ")
	case crdschema.Set:
		return "a set"
	}
	return string(topology)
}
