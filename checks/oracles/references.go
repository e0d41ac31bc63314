// Every definition, use and implementation that go/types sees in the modules below the current folder.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	files    = token.NewFileSet()
	library  = importer.ForCompiler(files, "source", nil)
	packages = map[string]*types.Package{}
	info     = &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
)

// The folder of each package below the current folder, by its import path.
type repository map[string]string

func (r repository) Import(path string) (*types.Package, error) {
	folder, isOurs := r[path]
	if !isOurs && strings.Contains(strings.Split(path, "/")[0], ".") {
		return nil, fmt.Errorf("%s is a dependency", path)
	} else if !isOurs {
		return library.Import(path)
	}
	if _, isBegun := packages[path]; !isBegun {
		packages[path] = nil
		found, _ := build.ImportDir(folder, 0)
		packages[path] = r.check(path, folder, append(found.GoFiles, found.TestGoFiles...))
	}
	if packages[path] == nil {
		return nil, fmt.Errorf("%s is imported in a cycle, by tests", path)
	}
	return packages[path], nil
}

func (r repository) check(path, folder string, names []string) *types.Package {
	var parsed []*ast.File
	for _, name := range names {
		file, _ := parser.ParseFile(files, filepath.Join(folder, name), nil, 0)
		parsed = append(parsed, file)
	}
	checked, _ := (&types.Config{Importer: r, Error: func(error) {}}).Check(path, files, parsed, info)
	return checked
}

// The import path of a folder, by the nearest go.mod.
func importPath(folder string) string {
	text, err := os.ReadFile(filepath.Join(folder, "go.mod"))
	if err == nil {
		return string(regexp.MustCompile(`(?m)^module (\S+)`).FindSubmatch(text)[1])
	} else if folder == "." {
		return "."
	}
	return importPath(filepath.Dir(folder)) + "/" + filepath.Base(folder)
}

// Each method of a type that implements an interface, with the interface's method.
func implementations() {
	var interfaces, others []types.Type
	for _, object := range info.Defs {
		if name, isType := object.(*types.TypeName); isType && types.IsInterface(name.Type()) {
			interfaces = append(interfaces, name.Type())
		} else if isType {
			others = append(others, types.NewPointer(name.Type()))
		}
	}
	for _, each := range interfaces {
		wanted := each.Underlying().(*types.Interface)
		for _, other := range others {
			if missing, _ := types.MissingMethod(other, wanted, true); missing != nil {
				continue
			}
			for index := 0; index < wanted.NumMethods(); index++ {
				method := wanted.Method(index)
				own, _, _ := types.LookupFieldOrMethod(other, false, method.Pkg(), method.Name())
				if own, isMethod := own.(*types.Func); isMethod && !types.IsInterface(own.Type().(*types.Signature).Recv().Type()) {
					row("implementation", &ast.Ident{NamePos: own.Pos(), Name: own.Name()}, method)
				}
			}
		}
	}
}

func row(role string, name *ast.Ident, object types.Object) {
	if at := files.PositionFor(name.Pos(), false); filepath.IsLocal(at.Filename) {
		fmt.Printf("%s\t%s\t%d\t%s\t%d\n", role, at.Filename, at.Line, name.Name, object.Pos())
	}
}

func main() {
	r := repository{}
	filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
		if _, err := build.ImportDir(folder, 0); entry.IsDir() && err == nil {
			r[importPath(folder)] = folder
		}
		return nil
	})
	for _, path := range slices.Sorted(maps.Keys(r)) {
		found, _ := build.ImportDir(r[path], 0)
		r.Import(path)
		r.check(path+"_test", r[path], found.XTestGoFiles)
	}
	implementations()
	for name, object := range info.Defs {
		if object == nil || (object.Parent() != nil && object.Parent() != object.Pkg().Scope()) {
			continue
		}
		switch object := object.(type) {
		case *types.Func, *types.TypeName:
			row("code", name, object)
		case *types.Const:
			row("data", name, object)
		case *types.Var:
			if (object.IsField() && !object.Embedded()) || object.Parent() != nil {
				row("data", name, object)
			}
		}
	}
	for name, object := range info.Uses {
		row("use", name, object)
	}
}
