// Package fuzz has the differential test, which holds the rules of package compat to a real
// API server: a change that they call harmless must not make it refuse, prune or conflict.
// It has no code but tests.
package fuzz
