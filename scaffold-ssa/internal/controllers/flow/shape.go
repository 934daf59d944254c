package flow

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// shape is a function's branches.
type shape struct {
	// order has each block after those that lead to it, and a loop's body before what follows the loop.
	order []*ssa.BasicBlock
	rank  []int
	// forward and ever say, by index, which blocks a block leads to: without a loop's next turn, and with it.
	forward, ever [][]bool
	guardsOf      map[guarded][]*ssa.BasicBlock
	// exits has the [errorExit] of each block, by index.
	exits []*ssa.BasicBlock
	// isInExit marks the blocks in those, and otherBranches has the blocks that branch and have none, in order.
	isInExit      []bool
	otherBranches []*ssa.BasicBlock
	budget        *budget
}

func newShape(f *ssa.Function, spent *budget) *shape {
	size := len(f.Blocks)
	s := &shape{rank: make([]int, size), forward: make([][]bool, size), ever: make([][]bool, size)}
	s.budget = spent
	s.isInExit = make([]bool, size)
	s.guardsOf = map[guarded][]*ssa.BasicBlock{}
	for _, block := range f.Blocks {
		s.exits = append(s.exits, errorExit(block))
	}
	seen := make([]bool, size)
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		seen[block.Index] = true
		for _, next := range slices.Backward(block.Succs) {
			if !seen[next.Index] {
				visit(next)
			}
		}
		s.order = append(s.order, block)
	}
	visit(f.Blocks[0])
	slices.Reverse(s.order)
	for i, block := range s.order {
		s.rank[block.Index] = i
		if exit := s.exits[block.Index]; exit != nil {
			s.markExit(exit)
		} else if branchOf(block) != nil {
			s.otherBranches = append(s.otherBranches, block)
		}
	}
	return s
}

func (s *shape) markExit(block *ssa.BasicBlock) {
	if !s.isInExit[block.Index] {
		s.isInExit[block.Index] = true
		for _, inner := range block.Dominees() {
			s.markExit(inner)
		}
	}
}

func (s *shape) goesBack(from, to *ssa.BasicBlock) bool {
	return s.rank[to.Index] <= s.rank[from.Index]
}

// reaches goes from a loop's body to what follows the loop, but not into the body again.
func (s *shape) reaches(from, to *ssa.BasicBlock) bool {
	if len(from.Succs) == 0 || from.Dominates(to) { // so that a long straight function needs no search
		return from.Dominates(to)
	}
	if s.forward[from.Index] == nil {
		s.forward[from.Index] = s.search(from, func(a, b *ssa.BasicBlock) bool {
			return s.rank[a.Index] >= s.rank[from.Index] || (isLoopHead(a) && b == a.Succs[len(a.Succs)-1])
		})
	}
	return s.forward[from.Index][to.Index]
}

func isLoopHead(block *ssa.BasicBlock) bool { return strings.HasSuffix(block.Comment, ".loop") }

func (s *shape) mayFollow(from, to *ssa.BasicBlock) bool {
	if len(from.Succs) == 0 || from.Dominates(to) {
		return from.Dominates(to)
	}
	if s.ever[from.Index] == nil {
		s.ever[from.Index] = s.search(from, func(_, _ *ssa.BasicBlock) bool { return true })
	}
	return s.ever[from.Index][to.Index]
}

func (s *shape) search(from *ssa.BasicBlock, takes func(a, b *ssa.BasicBlock) bool) []bool {
	s.budget.spend(len(s.rank))
	found := make([]bool, len(s.rank))
	found[from.Index] = true
	for queue := []*ssa.BasicBlock{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].Succs {
			if !found[next.Index] && takes(queue[0], next) {
				found[next.Index] = true
				queue = append(queue, next)
			}
		}
	}
	return found
}

// guarded is a question for [shape.guards].
type guarded struct {
	block          *ssa.BasicBlock
	withErrorExits bool
}

// guards lists the blocks whose branch decides whether a block is reached. In a long function, most are error exits.
func (s *shape) guards(block *ssa.BasicBlock, withErrorExits bool) []*ssa.BasicBlock {
	guards, isKnown := s.guardsOf[guarded{block, withErrorExits}]
	if isKnown {
		return guards
	}
	candidates := s.order[:s.rank[block.Index]]
	if !withErrorExits {
		candidates = s.withoutErrorExits(block)
	}
	s.budget.spend(len(candidates))
	for _, earlier := range candidates {
		if branchOf(earlier) == nil {
			continue
		}
		then, otherwise := earlier.Succs[0], earlier.Succs[1]
		// The first half of a || b leads there both ways.
		isFirstHalf := then.Comment == "if.then" && then.Dominates(block)
		if isFirstHalf || s.leads(earlier, then, block) != s.leads(earlier, otherwise, block) {
			guards = append(guards, earlier)
		}
	}
	s.guardsOf[guarded{block, withErrorExits}] = guards
	return guards
}

// withoutErrorExits lists the branches before a block, but for the error exits that it does not lie in.
func (s *shape) withoutErrorExits(block *ssa.BasicBlock) []*ssa.BasicBlock {
	isExit := func(branch *ssa.BasicBlock) bool { return s.isErrorExit(branch, block) }
	candidates := s.order[:s.rank[block.Index]]
	if !s.isInExit[block.Index] {
		end, _ := slices.BinarySearchFunc(s.otherBranches, s.rank[block.Index], func(b *ssa.BasicBlock, rank int) int {
			return s.rank[b.Index] - rank
		})
		return s.otherBranches[:end]
	}
	return slices.DeleteFunc(slices.Clone(candidates), isExit)
}

// leads reports whether the branch from one block to the next leads on to a third.
func (s *shape) leads(from, next, to *ssa.BasicBlock) bool {
	if s.goesBack(from, next) {
		return isLoopHead(next) && s.reaches(next.Succs[len(next.Succs)-1], to)
	}
	return s.reaches(next, to)
}

// isOptional reports whether the function can end without an error, and without having come to a block.
func (s *shape) isOptional(block *ssa.BasicBlock) bool {
	return len(s.guards(block, false)) > 0
}

// isErrorExit reports whether a guard keeps a run from a block only by returning an error that it has met.
func (s *shape) isErrorExit(guard, block *ssa.BasicBlock) bool {
	exit := s.exits[guard.Index]
	return exit != nil && !s.leads(guard, exit, block)
}

// branchOf is nil for a block that does not end in one.
func branchOf(block *ssa.BasicBlock) *ssa.If {
	branch, _ := block.Instrs[len(block.Instrs)-1].(*ssa.If)
	return branch
}
