// Package openapi describes Chatkeep's routes in OpenAPI 3.1. The routes are listed in short tables. The shapes of
// their answers come from the Go types and the collections that make those answers, so they follow the code.
//
// The tables are functions, and the document is built for each request, so an idle server holds none of it.
package openapi

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/webhook"
)

// node is any object of the document.
type node = map[string]any

// section is the operations that one page of the manual explains.
type section struct {
	name, page string
	operations []operation
	// failure is the shape of their errors, if it is not PocketBase's.
	failure shape
}

type operation struct {
	// route is a method and a path, as the router takes them.
	route   string
	id      string
	summary string
	who     callers

	query, headers object
	// body and answer are JSON, unless they are media. Without an answer, the status is 204.
	body, answer shape
	// mayBeEmpty says that 204 can come in place of the answer.
	mayBeEmpty bool
	// notFound is the body of a 404 that is no error object.
	notFound shape
}

// media gives the shape of a body for each of its media types.
type media map[string]shape

func sections() []section {
	return []section{
		chatRoutes(), taskRoutes(), recordRoutes(), keyRoutes(), completionRoutes(), responseRoutes(), aiSDKRoutes(),
		toolRoutes(), documentRoutes(), sharingRoutes(), exportRoutes(), importRoutes(), moveInRoutes(),
		insightRoutes(), outsideAgentRoutes(), botRoutes(), webhookRoutes(), serverRoutes(),
		userRoutes(), usageRoutes(),
	}
}

// Routes lists the method and the path of every operation.
func Routes() (routes []string) {
	for _, s := range sections() {
		for _, op := range s.operations {
			routes = append(routes, op.route)
		}
	}
	return routes
}

// Document returns the description, ready to be written as JSON. url is the server's address.
func Document(app core.App, version, url string) (map[string]any, error) {
	b := &builder{app: app, components: node{}}
	paths, tags := map[string]node{}, []node{}
	for _, s := range sections() {
		tags = append(tags, node{"name": s.name, "description": "See `docs/" + s.page + ".md` in the manual."})
		for _, op := range s.operations {
			method, path, _ := strings.Cut(op.route, " ")
			if paths[path] == nil {
				paths[path] = node{}
			}
			paths[path][strings.ToLower(method)] = b.operation(s, op)
		}
	}
	return node{
		"openapi": "3.1.0",
		"info": node{
			"title": "Chatkeep", "version": version, "license": node{"name": "MIT", "identifier": "MIT"},
			"description": "Chatkeep's own routes, and the collections that programs use most. " +
				"PocketBase's other routes work too, such as those for realtime, files and backups.",
		},
		"servers":    []node{{"url": url}},
		"tags":       tags,
		"paths":      paths,
		"webhooks":   b.webhooks(),
		"components": node{"schemas": b.components, "securitySchemes": securitySchemes()},
	}, b.err
}

// builder collects the named schemas that operations refer to, and keeps the first error.
type builder struct {
	app        core.App
	components node
	err        error
}

func (b *builder) operation(s section, op operation) node {
	failure := s.failure
	if failure == nil {
		failure = named{"Error", object{"status": integer, "message": text, "data": anyObject}}
	}
	responses := node{"default": node{"description": "The cause of a failure", "content": b.content(failure)}}
	if op.answer != nil {
		responses["200"] = node{"description": "OK", "content": b.content(op.answer)}
	}
	if op.answer == nil || op.mayBeEmpty {
		responses["204"] = node{"description": "No content"}
	}
	if op.notFound != nil {
		responses["404"] = node{"description": "Not found", "content": b.content(op.notFound)}
	}

	note, security := op.who.describe()
	described := node{
		"operationId": op.id, "summary": op.summary, "description": note, "tags": []string{s.name},
		"security": security, "responses": responses,
	}
	parameters := slices.Concat(
		b.parameters("path", pathParameters(op.route)),
		b.parameters("query", op.query),
		b.parameters("header", op.headers),
	)
	if len(parameters) > 0 {
		described["parameters"] = parameters
	}
	if op.body != nil {
		described["requestBody"] = node{"required": true, "content": b.content(op.body)}
	}
	return described
}

func pathParameters(route string) object {
	parameters := object{}
	for _, match := range regexp.MustCompile(`{(\w+)}`).FindAllStringSubmatch(route, -1) {
		parameters[match[1]] = text
	}
	return parameters
}

func (b *builder) parameters(in string, fields object) (parameters []node) {
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		name, optional := strings.CutSuffix(field, "?")
		described := b.schema(fields[field])
		parameter := node{"name": name, "in": in, "required": !optional, "schema": described}
		if description, ok := described["description"]; ok {
			parameter["description"] = description
		}
		parameters = append(parameters, parameter)
	}
	return parameters
}

func (b *builder) content(body shape) node {
	types, ok := body.(media)
	if !ok {
		types = media{asJSON: body}
	}
	content := node{}
	for mediaType, s := range types {
		content[mediaType] = node{"schema": b.schema(s)}
	}
	return content
}

// webhooks describes the requests that Chatkeep sends.
func (b *builder) webhooks() node {
	signature := object{"webhook-id": text, "webhook-timestamp": text, "webhook-signature": text}
	described := node{}
	for event, summary := range map[string]string{
		chat.ReplyFinished:   "A reply has ended",
		chat.ToolCallPending: "A tool call waits for approval",
		chat.FeedbackCreated: "Someone has rated a message",
	} {
		described[event] = node{"post": node{
			"summary":     summary,
			"security":    []node{},
			"parameters":  b.parameters("header", signature),
			"requestBody": node{"required": true, "content": b.content(webhook.Payload{})},
			"responses":   node{"2XX": node{"description": "Taken. Any other status has it sent again"}},
		}}
	}
	return described
}

func (b *builder) fail(err error) { b.err = cmp.Or(b.err, err) }
