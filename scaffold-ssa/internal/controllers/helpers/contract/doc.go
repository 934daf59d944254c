// Package contract has only tests. They hold package ssa to its contract on a real kube-apiserver:
// one object is written by the classic call and one by the helper, and the two must end alike.
// Run them with make test-helpers.
package contract
