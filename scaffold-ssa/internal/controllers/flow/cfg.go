package flow

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// cfg answers questions about one function's control-flow graph. rank, forward, withLoops, exits and isInExit are
// indexed by BasicBlock.Index.
type cfg struct {
	// order lists the blocks in reverse postorder, with a loop's body before what follows the loop. rank is each
	// block's position in it.
	order []*ssa.BasicBlock
	rank  []int
	// forward, withLoops and guardsOf cache the answers of reaches, mayFollow and guards.
	forward, withLoops [][]bool
	guardsOf           map[guardsKey][]*ssa.BasicBlock
	// exits holds the [errorExit] of each block, and isInExit marks the blocks inside those exits.
	exits    []*ssa.BasicBlock
	isInExit []bool
	// otherBranches lists, in order, the blocks that end in an If and have no error exit.
	otherBranches []*ssa.BasicBlock
	budget        *budget
}

func newCFG(f *ssa.Function, b *budget) *cfg {
	size := len(f.Blocks)
	g := &cfg{rank: make([]int, size), forward: make([][]bool, size), withLoops: make([][]bool, size), budget: b}
	g.isInExit = make([]bool, size)
	g.guardsOf = map[guardsKey][]*ssa.BasicBlock{}
	for _, block := range f.Blocks {
		g.exits = append(g.exits, errorExit(block))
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
		g.order = append(g.order, block)
	}
	visit(f.Blocks[0])
	slices.Reverse(g.order)
	for i, block := range g.order {
		g.rank[block.Index] = i
		if exit := g.exits[block.Index]; exit != nil {
			g.markExit(exit)
		} else if branchOf(block) != nil {
			g.otherBranches = append(g.otherBranches, block)
		}
	}
	return g
}

func (g *cfg) markExit(block *ssa.BasicBlock) {
	if !g.isInExit[block.Index] {
		g.isInExit[block.Index] = true
		for _, inner := range block.Dominees() {
			g.markExit(inner)
		}
	}
}

// reaches reports whether one block leads to another within one iteration of each loop. From a loop's body, it goes on
// to what follows the loop, but not into the body again.
func (g *cfg) reaches(from, to *ssa.BasicBlock) bool {
	return g.hasPath(from, to, g.forward, func(a, b *ssa.BasicBlock) bool {
		return g.rank[a.Index] >= g.rank[from.Index] || (isLoopHead(a) && b == a.Succs[len(a.Succs)-1])
	})
}

func isLoopHead(block *ssa.BasicBlock) bool { return strings.HasSuffix(block.Comment, ".loop") }

// mayFollow reports whether any path leads from one block to another, back edges included.
func (g *cfg) mayFollow(from, to *ssa.BasicBlock) bool {
	return g.hasPath(from, to, g.withLoops, func(_, _ *ssa.BasicBlock) bool { return true })
}

// hasPath searches along the edges that takes accepts, and caches all blocks that it finds.
func (g *cfg) hasPath(from, to *ssa.BasicBlock, cache [][]bool, takes func(a, b *ssa.BasicBlock) bool) bool {
	if len(from.Succs) == 0 || from.Dominates(to) { // spares a long straight function the search
		return from.Dominates(to)
	}
	if found := cache[from.Index]; found != nil {
		return found[to.Index]
	}
	g.budget.spend(len(g.rank))
	found := make([]bool, len(g.rank))
	found[from.Index] = true
	for queue := []*ssa.BasicBlock{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].Succs {
			if !found[next.Index] && takes(queue[0], next) {
				found[next.Index] = true
				queue = append(queue, next)
			}
		}
	}
	cache[from.Index] = found
	return found[to.Index]
}

// guardsKey holds the arguments of [cfg.guards].
type guardsKey struct {
	block          *ssa.BasicBlock
	withErrorExits bool
}

// guards lists the blocks whose If decides whether a block is reached: its control dependences. In a long function most
// of them are error exits, so those can be left out.
func (g *cfg) guards(block *ssa.BasicBlock, withErrorExits bool) []*ssa.BasicBlock {
	guards, isKnown := g.guardsOf[guardsKey{block, withErrorExits}]
	if isKnown {
		return guards
	}
	candidates := g.order[:g.rank[block.Index]]
	if !withErrorExits {
		candidates = g.withoutErrorExits(block)
	}
	g.budget.spend(len(candidates))
	for _, earlier := range candidates {
		if branchOf(earlier) == nil {
			continue
		}
		then, otherwise := earlier.Succs[0], earlier.Succs[1]
		// In if a || b, both edges of a lead to the body, and a still counts.
		isFirstHalf := then.Comment == "if.then" && then.Dominates(block)
		if isFirstHalf || g.leads(earlier, then, block) != g.leads(earlier, otherwise, block) {
			guards = append(guards, earlier)
		}
	}
	g.guardsOf[guardsKey{block, withErrorExits}] = guards
	return guards
}

// withoutErrorExits lists the candidates for a block's guards, except for the error exits that it is not inside.
func (g *cfg) withoutErrorExits(block *ssa.BasicBlock) []*ssa.BasicBlock {
	if !g.isInExit[block.Index] {
		end, _ := slices.BinarySearchFunc(g.otherBranches, g.rank[block.Index], func(b *ssa.BasicBlock, rank int) int {
			return g.rank[b.Index] - rank
		})
		return g.otherBranches[:end]
	}
	isExit := func(branch *ssa.BasicBlock) bool { return g.isErrorExit(branch, block) }
	return slices.DeleteFunc(slices.Clone(g.order[:g.rank[block.Index]]), isExit)
}

// leads reports whether the edge between from and next leads on to the block to.
func (g *cfg) leads(from, next, to *ssa.BasicBlock) bool {
	if g.rank[next.Index] <= g.rank[from.Index] { // a back edge
		return isLoopHead(next) && g.reaches(next.Succs[len(next.Succs)-1], to)
	}
	return g.reaches(next, to)
}

// isOptional reports whether the function can succeed without passing through a block.
func (g *cfg) isOptional(block *ssa.BasicBlock) bool {
	return len(g.guards(block, false)) > 0
}

// isErrorExit reports whether a guard only keeps execution from a block by returning an error.
func (g *cfg) isErrorExit(guard, block *ssa.BasicBlock) bool {
	exit := g.exits[guard.Index]
	return exit != nil && !g.leads(guard, exit, block)
}

// branchOf returns the If that ends a block, or nil.
func branchOf(block *ssa.BasicBlock) *ssa.If {
	branch, _ := block.Instrs[len(block.Instrs)-1].(*ssa.If)
	return branch
}
