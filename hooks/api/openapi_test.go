package api

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/hooks/openapi"
)

func TestOpenAPIHasEveryRouteAndNoOther(t *testing.T) {
	root := &routeGroup{}
	new(handlers).addRoutes(root)
	served, described := routesUnder(reflect.ValueOf(root), ""), openapi.Routes()

	for _, route := range served {
		if !slices.Contains(described, route) {
			t.Errorf("hooks/openapi lacks %s", route)
		}
	}
	for _, route := range described {
		if !slices.Contains(served, route) && !strings.Contains(route, " /api/collections/") { // which are PocketBase's
			t.Errorf("hooks/openapi has %s, which is not served", route)
		}
	}
}

// routesUnder uses reflection, because PocketBase's router has no way to list its routes.
func routesUnder(group reflect.Value, prefix string) (routes []string) {
	prefix += group.Elem().FieldByName("Prefix").String()
	for _, child := range group.Elem().FieldByName("children").Seq2() {
		route := child.Elem().Elem()
		if !route.FieldByName("Path").IsValid() {
			routes = append(routes, routesUnder(child.Elem(), prefix)...)
			continue
		}
		path := prefix + strings.Replace(route.FieldByName("Path").String(), "...}", "}", 1)
		if method := route.FieldByName("Method").String(); !strings.HasSuffix(path, "{path}") { // which gives a 404
			routes = append(routes, method+" "+path)
		}
	}
	return routes
}
