// Every definition and use that go/types sees in the module of the current folder. Usage: references MODULE_PATH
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
	"os"
	"path/filepath"
	"strings"
)

var (
	files    = token.NewFileSet()
	library  = importer.ForCompiler(files, "source", nil)
	packages = map[string]*types.Package{}
	info     = &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
)

type module string

func (m module) Import(path string) (*types.Package, error) {
	rest, isOurs := strings.TrimPrefix(path, string(m)), strings.HasPrefix(path, string(m))
	if !isOurs {
		return library.Import(path)
	}
	folder := filepath.Join(".", rest)
	if packages[path] == nil {
		found, _ := build.ImportDir(folder, 0)
		packages[path] = m.check(path, folder, append(found.GoFiles, found.TestGoFiles...))
	}
	return packages[path], nil
}

func (m module) check(path, folder string, names []string) *types.Package {
	var parsed []*ast.File
	for _, name := range names {
		file, _ := parser.ParseFile(files, filepath.Join(folder, name), nil, 0)
		parsed = append(parsed, file)
	}
	checked, _ := (&types.Config{Importer: m, Error: func(error) {}}).Check(path, files, parsed, info)
	return checked
}

func row(role string, name *ast.Ident, object types.Object) {
	at := files.PositionFor(name.Pos(), false)
	fmt.Printf("%s\t%s\t%d\t%s\t%d\n", role, at.Filename, at.Line, name.Name, object.Pos())
}

func main() {
	m := module(os.Args[1])
	filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
		if found, err := build.ImportDir(folder, 0); entry.IsDir() && err == nil {
			path := filepath.Join(string(m), folder)
			m.Import(path)
			m.check(path+"_test", folder, found.XTestGoFiles)
		}
		return nil
	})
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
