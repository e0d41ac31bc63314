// Prints a hash of each file's syntax tree by go/parser, with its comments, or "error". The paths come on standard input.
package main

import (
	"bufio"
	"crypto/sha1"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"os"
	"reflect"
)

// Of a position, only whether there is one counts: it tells f(a...) from f(a), and an alias from a new type.
func describe(out io.Writer, value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !value.IsNil() {
			describe(out, value.Elem())
		}
	case reflect.Struct:
		fmt.Fprint(out, value.Type(), "{")
		for index := 0; index < value.NumField(); index++ {
			describe(out, value.Field(index))
			fmt.Fprint(out, ";")
		}
		fmt.Fprint(out, "}")
	case reflect.Slice:
		for index := 0; index < value.Len(); index++ {
			describe(out, value.Index(index))
		}
	default:
		if position, ok := value.Interface().(token.Pos); ok {
			fmt.Fprint(out, position.IsValid())
		} else {
			fmt.Fprintf(out, "%#v", value.Interface())
		}
	}
}

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		file, err := parser.ParseFile(token.NewFileSet(), paths.Text(), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			fmt.Println("error")
			continue
		}
		for _, group := range file.Comments {
			group.List = []*ast.Comment{{Text: group.Text()}}
		}
		hash := sha1.New()
		describe(hash, reflect.ValueOf(file))
		fmt.Printf("%x\n", hash.Sum(nil))
	}
}
