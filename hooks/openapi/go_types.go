package openapi

import (
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"
)

// valueShape is the shape that encoding/json gives a value's type.
func (b *builder) valueShape(value any) shape { return b.typeShape(reflect.TypeOf(value)) }

func (b *builder) typeShape(t reflect.Type) shape {
	switch value := reflect.New(t).Interface().(type) {
	case *types.DateTime:
		return date()
	case *time.Time:
		return noted{text, "format", "date-time"}
	case interface{ CollectionName() string }:
		return record(value.CollectionName())
	case json.Marshaler:
		return anything
	}

	switch kind := t.Kind(); {
	case kind == reflect.String:
		return text
	case kind == reflect.Bool:
		return boolean
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return integer
	case kind == reflect.Float64:
		return number
	case kind == reflect.Interface:
		return anything
	case kind == reflect.Pointer:
		return either{b.typeShape(t.Elem()), null}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Pointer: // no list that Chatkeep sends has gaps
		return list{b.typeShape(t.Elem().Elem())}
	case kind == reflect.Slice || kind == reflect.Array:
		return list{b.typeShape(t.Elem())}
	case kind == reflect.Map:
		return noted{anyObject, "additionalProperties", b.schema(b.typeShape(t.Elem()))}
	case kind == reflect.Struct && t.Name() == "":
		return b.structFields(t)
	case kind == reflect.Struct:
		return named{componentName(t), b.structFields(t)}
	default:
		b.fail(fmt.Errorf("the type %s cannot be described", t))
		return anything
	}
}

// componentName joins a type's name to its package's, since several have a Status or a Report.
func componentName(t reflect.Type) string {
	capital := func(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
	return capital(path.Base(t.PkgPath())) + capital(t.Name())
}

func (b *builder) structFields(t reflect.Type) object {
	fields := object{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" { // an embedded struct's own fields follow it
			continue
		}
		if strings.Contains(options, "omit") {
			name += "?"
		}
		fields[name] = b.typeShape(field.Type)
	}
	return fields
}
