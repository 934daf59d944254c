package outline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
)

// needsExpanding reports whether a pattern may be something else than the import path of one package.
func needsExpanding(pattern string) bool {
	return module.CheckImportPath(pattern) != nil || strings.Contains(pattern, "...") || !strings.Contains(pattern, "/")
}

// found takes import paths at their word, where go list would read all that the packages import.
// gengo keeps only the paths of this answer, and meets any error when it goes on to load them.
func found(importPaths []string) packages.DriverResponse {
	response := packages.DriverResponse{Roots: importPaths}
	for _, importPath := range importPaths {
		response.Packages = append(response.Packages, &packages.Package{ID: importPath, PkgPath: importPath})
	}
	return response
}

// list has packages with all that they import. [packages.Load] would start
// five programs for that, which takes as long as the listing itself.
func list(request packages.DriverRequest, patterns []string) (packages.DriverResponse, error) {
	dir, err := os.Getwd()
	if err != nil {
		return packages.DriverResponse{}, err
	}
	args := slices.Concat([]string{"-deps"}, request.BuildFlags, patterns)
	all, err := gotool.Runner{Dir: dir, Env: request.Env}.List(context.Background(), args...)
	if err != nil {
		return packages.DriverResponse{}, err
	}
	var response packages.DriverResponse
	byPath := map[string]*packages.Package{}
	for _, listed := range all {
		if listed.Error != nil {
			return packages.DriverResponse{}, errors.New(listed.Error.Err)
		}
		// go list gives a package after all that it imports.
		pkg := packageOf(listed, byPath)
		byPath[pkg.ID] = pkg
		response.Packages = append(response.Packages, pkg)
		if !listed.DepOnly {
			response.Roots = append(response.Roots, pkg.ID)
		}
	}
	return response, nil
}

func packageOf(listed gotool.Listed, earlier map[string]*packages.Package) *packages.Package {
	pkg := &packages.Package{
		ID:      listed.ImportPath,
		PkgPath: listed.ImportPath,
		Name:    listed.Name,
		Module:  listed.Module,
		Imports: map[string]*packages.Package{},
	}
	for _, name := range slices.Concat(listed.GoFiles, listed.CgoFiles) {
		pkg.GoFiles = append(pkg.GoFiles, filepath.Join(listed.Dir, name))
	}
	for _, importPath := range listed.Imports {
		if imported, isListed := earlier[importPath]; isListed { // C is not
			pkg.Imports[importPath] = imported
		}
	}
	for written, importPath := range listed.ImportMap {
		if imported, isListed := pkg.Imports[importPath]; isListed {
			delete(pkg.Imports, importPath)
			pkg.Imports[written] = imported
		}
	}
	return pkg
}
