// Package flow owns the following of values through a program, across functions and packages.
// It must not know Kubernetes: a [Model] says what the calls of libraries do.
//
// It goes through each entry point once, into every call and down every branch, and keeps in
// [Cell]s all that a place may hold. A function is gone through anew for each call of it, so a
// wrapper is seen with each of its callers' values. A loop's body is gone through once.
// A budget bounds the time and the memory of a run.
package flow

import (
	"cmp"
	"context"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// Model knows the libraries.
type Model interface {
	// Wants reports whether a call of a function is one to find. Code that leads to none is no entry point.
	Wants(callee types.Object) bool
	// Call may stand in for a call. Otherwise the callee's source is gone through, or
	// if there is none, the result is taken to derive from the arguments.
	Call(call *Call) (result Value, isDone bool)
	// Skipped is told of a call that it has not stood in for, and whose code is not gone through.
	Skipped(call *Call)
	// IsInline reports whether the content of a field without a json tag counts as its struct's own.
	IsInline(field *types.Var) bool
}

// Gaps are what a run has not seen.
type Gaps struct {
	// Unreached are the instructions that name a wanted function, and that no entry point has led to.
	Unreached []Mention
	// Cut are the functions that were called too often to follow each call.
	Cut []*ssa.Function
	// Overrun is the entry point under which the run has used up its budget, or nil. Any value may then be missing.
	Overrun *ssa.Function
}

// Mention is a call of a function, or its use as a value.
type Mention struct {
	ssa.Instruction
	Callee types.Object
}

// Run goes through packages that one load has type-checked without errors.
// Its only error is that of ctx.
func Run(ctx context.Context, loaded []*packages.Package, model Model) (Gaps, error) {
	p := newProgram(loaded, model)
	w := &walker{program: p, globals: map[*ssa.Global]*Cell{}, done: map[ssa.Instruction]bool{}}
	w.entered = map[*ssa.Function]bool{}
	w.budget = &budget{ctx: ctx, granted: firstSteps}
	for _, pkg := range p.packages {
		w.start(pkg.Func("init"))
	}
	// What is only called from outside comes first. The rest is in a cycle, or behind a function value.
	for _, mayHaveCallers := range []bool{false, true} {
		for _, f := range p.leading {
			if !w.entered[f] && (mayHaveCallers || len(p.callers[f]) == 0) {
				w.start(f)
			}
		}
	}
	unreached := slices.DeleteFunc(p.mentions, func(m Mention) bool { return w.done[m.Instruction] })
	return Gaps{Unreached: unreached, Cut: w.cut, Overrun: w.overrun}, ctx.Err()
}

// program is the code, and what can be told of it without going through it.
type program struct {
	*ssa.Program
	model    Model
	packages []*ssa.Package
	// named are the types that may be behind an interface.
	named   []types.Type
	methods map[*types.Func][]*ssa.Function
	shapes  map[*ssa.Function]*shape

	callers  map[*ssa.Function][]*ssa.Function
	mentions []Mention
	// leading are the functions that may come to a wanted call, each before those that it calls.
	leading []*ssa.Function
	leads   map[*ssa.Function]bool
}

func newProgram(loaded []*packages.Package, model Model) *program {
	p := &program{
		Program: ssa.NewProgram(loaded[0].Fset, ssa.InstantiateGenerics),
		model:   model,
		methods: map[*types.Func][]*ssa.Function{},
		shapes:  map[*ssa.Function]*shape{},
		callers: map[*ssa.Function][]*ssa.Function{},
		leads:   map[*ssa.Function]bool{},
	}
	// In this order, a package's variables are set before others use them.
	for pkg := range packages.Postorder(loaded) {
		if slices.Contains(loaded, pkg) {
			p.packages = append(p.packages, p.CreatePackage(pkg.Types, pkg.Syntax, pkg.TypesInfo, true))
		}
	}
	for _, pkg := range p.packages {
		p.addImports(pkg.Pkg)
	}
	p.Build()

	var wanting []*ssa.Function
	scanned := map[*ssa.Function]bool{}
	for queue := p.declared(); len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		if scanned[f] {
			continue
		}
		scanned[f] = true
		known := len(p.mentions)
		for _, callee := range p.scan(f) {
			p.callers[callee] = append(p.callers[callee], f)
			queue = append(queue, callee)
		}
		if len(p.mentions) > known {
			wanting = append(wanting, f)
		}
	}
	for _, f := range wanting {
		p.addLeading(f)
	}
	return p
}

func (p *program) addImports(pkg *types.Package) {
	for _, imported := range pkg.Imports() {
		if p.Package(imported) == nil {
			p.CreatePackage(imported, nil, nil, true)
			p.addImports(imported)
		}
	}
}

// declared lists each package's functions and methods in a fixed order, and notes the types.
func (p *program) declared() []*ssa.Function {
	var functions []*ssa.Function
	for _, pkg := range p.packages {
		functions = append(functions, pkg.Func("init"))
		for _, name := range pkg.Pkg.Scope().Names() {
			switch member := pkg.Members[name].(type) {
			case *ssa.Function:
				functions = append(functions, member)
			case *ssa.Type:
				named, ok := member.Type().(*types.Named)
				if !ok || types.IsInterface(named) {
					continue
				}
				if named.TypeParams() == nil {
					p.named = append(p.named, named)
				}
				for method := range named.Methods() {
					functions = append(functions, p.FuncValue(method))
				}
			}
		}
	}
	return slices.DeleteFunc(functions, func(f *ssa.Function) bool { return f == nil })
}

// scan notes a function's mentions, and returns the functions with source that it may call.
func (p *program) scan(f *ssa.Function) []*ssa.Function {
	var callees []*ssa.Function
	for _, block := range f.Blocks {
		for _, instruction := range block.Instrs {
			var named []types.Object
			if call, ok := instruction.(ssa.CallInstruction); ok && call.Common().IsInvoke() {
				named = append(named, call.Common().Method)
				callees = append(callees, p.implementations(call.Common())...)
			}
			for _, operand := range instruction.Operands(nil) {
				switch value := (*operand).(type) {
				case *ssa.Function:
					named = append(named, objectOf(value))
					callees = append(callees, value)
				case *ssa.Global:
					named = append(named, value.Object())
				}
			}
			for _, callee := range named {
				if callee != nil && instruction.Pos().IsValid() && p.model.Wants(callee) {
					p.mentions = append(p.mentions, Mention{instruction, callee})
				}
			}
		}
	}
	return slices.DeleteFunc(callees, func(f *ssa.Function) bool { return len(f.Blocks) == 0 })
}

// objectOf is nil for a function literal.
func objectOf(f *ssa.Function) types.Object { return cmp.Or(f.Origin(), f).Object() }

func (p *program) addLeading(f *ssa.Function) {
	if p.leads[f] {
		return
	}
	p.leads[f] = true
	for _, caller := range p.callers[f] {
		p.addLeading(caller)
	}
	// A generic function is best seen in its instances.
	if f.TypeParams().Len() == len(f.TypeArgs()) || !p.hasInstances(f) {
		p.leading = append(p.leading, f)
	}
}

func (p *program) hasInstances(generic *ssa.Function) bool {
	for generic.Parent() != nil {
		generic = generic.Parent()
	}
	for f := range p.callers {
		if f.Origin() == generic {
			return true
		}
	}
	return false
}

// implementations are the program's own methods that a call through an interface may lead to.
func (p *program) implementations(call *ssa.CallCommon) []*ssa.Function {
	methods, isKnown := p.methods[call.Method]
	if isKnown {
		return methods
	}
	// What implements another module's interface, such as error, is mostly not the program's.
	if pkg := p.Package(call.Method.Pkg()); slices.Contains(p.packages, pkg) {
		wanted, _ := call.Method.Signature().Recv().Type().Underlying().(*types.Interface)
		for _, t := range p.named {
			if wanted != nil && types.Implements(types.NewPointer(t), wanted) {
				methods = append(methods, p.method(t, call.Method))
			}
		}
	}
	methods = slices.DeleteFunc(methods, func(f *ssa.Function) bool { return f == nil })
	p.methods[call.Method] = methods
	return methods
}

// method is a type's own or promoted one of a name, with a pointer as its receiver, or nil.
func (p *program) method(t types.Type, named types.Object) *ssa.Function {
	selection := p.MethodSets.MethodSet(types.NewPointer(t)).Lookup(named.Pkg(), named.Name())
	if selection == nil {
		return nil
	}
	return p.MethodValue(selection)
}
