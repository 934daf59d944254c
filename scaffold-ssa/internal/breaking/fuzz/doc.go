// Package fuzz tests the rules of package compat against a real API server, on random CRD changes. If the rules call a
// change harmless, the server must not refuse or prune an old object, or report a new conflict. It has only tests.
package fuzz
