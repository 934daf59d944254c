//go:build go1.23

package main

import (
	"flag"
	"fmt"
	"go/types"
	"slices"
)

func init() {
	flag.BoolFunc("list-incomplete", "print the fields that -keep-field makes a difference to", func(string) error {
		audit = listIncomplete
		dryRun = true
		return nil
	})
}

func listIncomplete(s *structCopy, f field, inKind bool) {
	if !s.isExisting && !s.isComplete(f, inKind) {
		fmt.Println(nameOf(f.owner) + "." + f.Name())
	}
}

// isComplete reports whether a field, as it is declared, gets the same setter as in the shape that complete gives it.
func (s *structCopy) isComplete(f field, inKind bool) bool {
	if f.hidden || !f.tagged {
		trial := &structCopy{copier: s.copier, pkg: s.pkg}
		trial.reach(f.Type(), f, map[types.Type]bool{})
		return len(trial.reached) == 0
	}
	if f.embedded {
		_, isPointer := types.Unalias(f.Type()).(*types.Pointer)
		return !isPointer && s.staysEmbedded(f, inKind)
	}
	isShadowed := slices.ContainsFunc(s.fields(f.owner), func(other field) bool {
		return other.embedded && slices.Contains(s.namesIn(other, 0), f.name)
	})
	goType := s.declaredType(f.Type(), f)
	if isStruct(f.Type()) && s.takesBuilder(f.Type(), f.doc) {
		goType = "*" + goType // the generator makes it a pointer anyway
	}
	return !isShadowed && f.line(f.name, goType, f.jsonName) == s.complete(f)
}
