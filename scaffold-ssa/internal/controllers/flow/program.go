package flow

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// program is the SSA form of the loaded packages, with a rough call graph from which the entry points are picked.
type program struct {
	*ssa.Program
	model    Model
	packages []*ssa.Package
	// namedTypes are the program's concrete types, any of which an interface may hold.
	namedTypes []types.Type
	// methods and fields are caches.
	methods map[*types.Func][]*ssa.Function
	fields  map[types.Type][]gotypes.Field

	callers    map[*ssa.Function][]*ssa.Function
	references []Reference
	// entryPoints are the functions that can reach a wanted call, callers before callees.
	entryPoints   []*ssa.Function
	reachesWanted map[*ssa.Function]bool
}

func newProgram(loaded []*packages.Package, model Model) *program {
	p := &program{
		Program:       ssa.NewProgram(loaded[0].Fset, ssa.InstantiateGenerics),
		model:         model,
		methods:       map[*types.Func][]*ssa.Function{},
		fields:        map[types.Type][]gotypes.Field{},
		callers:       map[*ssa.Function][]*ssa.Function{},
		reachesWanted: map[*ssa.Function]bool{},
	}
	// Dependencies come first, so that a package's variables are initialised before its importers use them.
	for pkg := range packages.Postorder(loaded) {
		if slices.Contains(loaded, pkg) {
			p.packages = append(p.packages, p.CreatePackage(pkg.Types, pkg.Syntax, pkg.TypesInfo, true))
		}
	}
	for _, pkg := range p.packages {
		p.addImports(pkg.Pkg)
	}
	p.Build()

	scanned := map[*ssa.Function]bool{}
	for queue := p.declared(); len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		if scanned[f] {
			continue
		}
		scanned[f] = true
		for _, callee := range p.scan(f) {
			p.callers[callee] = append(p.callers[callee], f)
			queue = append(queue, callee)
		}
	}
	for _, reference := range p.references {
		p.addEntryPoints(reference.Parent())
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

// declared lists the functions and methods of the packages in a fixed order, and fills namedTypes.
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
					p.namedTypes = append(p.namedTypes, named)
				}
				for method := range named.Methods() {
					functions = append(functions, p.FuncValue(method))
				}
			}
		}
	}
	return slices.DeleteFunc(functions, func(f *ssa.Function) bool { return f == nil })
}

// scan records f's references to wanted functions, and returns the functions with source that f may call.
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
					p.references = append(p.references, Reference{instruction, callee})
				}
			}
		}
	}
	return slices.DeleteFunc(callees, func(f *ssa.Function) bool { return len(f.Blocks) == 0 })
}

// objectOf returns the declaration of f, or nil for a function literal.
func objectOf(f *ssa.Function) types.Object { return cmp.Or(f.Origin(), f).Object() }

// addEntryPoints adds f and its direct and indirect callers.
func (p *program) addEntryPoints(f *ssa.Function) {
	if p.reachesWanted[f] {
		return
	}
	p.reachesWanted[f] = true
	for _, caller := range p.callers[f] {
		p.addEntryPoints(caller)
	}
	// A generic function is left out if it has instances, since they know their type arguments.
	if f.TypeParams().Len() == len(f.TypeArgs()) || !p.hasInstances(f) {
		p.entryPoints = append(p.entryPoints, f)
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

// implementations lists the program's own methods that a call through an interface may go to.
func (p *program) implementations(call *ssa.CallCommon) []*ssa.Function {
	methods, isKnown := p.methods[call.Method]
	if isKnown {
		return methods
	}
	// Only the program's own interfaces are searched. One like error mostly holds a library's type.
	if pkg := p.Package(call.Method.Pkg()); slices.Contains(p.packages, pkg) {
		wanted, _ := call.Method.Signature().Recv().Type().Underlying().(*types.Interface)
		for _, t := range p.namedTypes {
			if wanted != nil && types.Implements(types.NewPointer(t), wanted) {
				methods = append(methods, p.method(t, call.Method))
			}
		}
	}
	methods = slices.DeleteFunc(methods, func(f *ssa.Function) bool { return f == nil })
	p.methods[call.Method] = methods
	return methods
}

// method looks a method up by name in the method set of *t. It returns nil if there is none.
func (p *program) method(t types.Type, named types.Object) *ssa.Function {
	selection := p.MethodSets.MethodSet(types.NewPointer(t)).Lookup(named.Pkg(), named.Name())
	if selection == nil {
		return nil
	}
	return p.MethodValue(selection)
}
