package generate

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// MakeRules returns the recipe as Makefile text. The text uses nothing that the Makefile may lack,
// nothing newer than GNU Make 3.81, and no absolute path, which could contain a space or a dollar sign.
func (recipe *Recipe) MakeRules() string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	options, _ := json.Marshal(recipe.Options) // strings and booleans always encode
	if string(options) != "{}" {
		line("%s%s", makefile.OptionsPrefix, options)
	}
	if recipe.Empty() {
		line(".PHONY: %s", makefile.Target)
		line("%s: ## Every Kind is skipped, or has builders from elsewhere.", makefile.Target)
		return out.String()
	}

	// The generator writes its own file name into its output, so the version goes into the name of its folder.
	folder := "code-generator"
	if recipe.Tool.isControllerGen() {
		folder = "controller-tools"
	}
	generator := "$(APPLYCONFIGURATION_GEN_DIR)/" + recipe.Tool.Name
	line("%s ?= %s", makefile.VersionVar, recipe.Tool.Version)
	line("APPLYCONFIGURATION_GEN_DIR = bin/%s-$(%s)", folder, makefile.VersionVar)
	line("%s = %s", makefile.DirsVar, strings.Join(recipe.Builders.Dirs, " "))
	line("")
	line(".PHONY: %s", makefile.Target)
	line("%s: ## Generate the builders for Server-Side Apply.", makefile.Target)
	if recipe.Bare {
		recipe.bareRules(line, generator)
		return out.String()
	}
	line("\tGOOS=$$(go env GOHOSTOS) GOARCH=$$(go env GOHOSTARCH) go run %s \\", makefile.Program)
	line("\t\t-generator=%s \\", generator)
	line("\t\t-install=%s@$(%s) \\", recipe.Tool.mainPackage(), makefile.VersionVar)
	for _, flag := range recipe.flags {
		line("\t\t%s \\", quote(flag))
	}
	line("\t\t$(%s)", makefile.DirsVar)
	return out.String()
}

func (recipe *Recipe) bareRules(line func(format string, args ...any), generator string) {
	line("\ttest -x %s || GOBIN=\"$$PWD/$(APPLYCONFIGURATION_GEN_DIR)\" GOOS= GOARCH= GOFLAGS= \\", generator)
	line("\t\tgo install %s@$(%s)", recipe.Tool.mainPackage(), makefile.VersionVar)
	line("\t@# The generator deletes nothing, so its files go first.")
	line("\tmkdir -p $(%s)", makefile.DirsVar)
	line("\tfind $(%s) -name '*.go' -exec grep -q '^%s' {} \\; -delete", makefile.DirsVar, recipe.Tool.signature())
	for _, s := range recipe.steps {
		for _, text := range s.recipeLines(generator) {
			line("\t%s", text)
		}
	}
}

// quote protects an argument from the shell. refuseUnsafeWords has refused all other special characters.
func quote(arg string) string {
	if strings.ContainsAny(arg, `{}"~`) {
		return "'" + arg + "'"
	}
	return arg
}

var (
	plainPath = regexp.MustCompile(`^[\w.][\w./+~-]*$`)
	plainArg  = regexp.MustCompile(`^[\pL\w./+~:=@,{}"-]+$`)
)

// refuseUnsafeWords returns an error if a name from the project has characters that make or the shell would interpret.
func (recipe *Recipe) refuseUnsafeWords() error {
	paths := slices.Clone(recipe.Builders.Dirs)
	args := append([]string{recipe.Tool.Version}, recipe.flags...)
	for _, s := range recipe.steps {
		morePaths, moreArgs := s.words()
		paths = append(paths, morePaths...)
		args = append(args, moreArgs...)
	}
	unsafe := slices.DeleteFunc(paths, func(name string) bool {
		return plainPath.MatchString(name) && !relpath.Within(path.Clean(name), "..")
	})
	unsafe = append(unsafe, slices.DeleteFunc(args, plainArg.MatchString)...)
	if len(unsafe) == 0 {
		return nil
	}
	return report.InFile(recipe.project.Makefile.Path).
		Problemf("%q cannot be written into a Make recipe safely", unsafe[0]).
		Next("use only letters, digits and . _ - + ~ in the names of API folders and modules, inside the project")
}
