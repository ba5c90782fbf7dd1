package openapi

import "github.com/chatkeep/chatkeep/app/openai/responses"

func responseInput() shape {
	part := either{
		object{"type": oneOf("input_text", "output_text"), "text": text},
		typed("input_image", object{"image_url": dataURL()}),
		typed("input_file", object{"file_data": dataURL(), "filename?": text}),
	}
	content := named{"ResponseContent", either{text, list{part}}}
	return either{
		object{"type?": oneOf("message"), "role": oneOf("system", "developer", "user", "assistant"), "content": content},
		typed("function_call", object{"call_id": text, "name": text, "arguments": text}),
		typed("function_call_output", object{"call_id": text, "output": content}),
		typed("mcp_approval_response", object{"approval_request_id": text, "approve": boolean, "reason?": text}),
		typed("compaction", object{"encrypted_content": text}),
		typed("item_reference", object{"id": text}),
		about(object{"type": oneOf("reasoning", "mcp_call", "mcp_approval_request")}, "An item of an earlier output"),
	}
}

func responseRequest() shape {
	modes, function := oneOf("auto", "none", "required"), typed("function", object{"name": text})
	return named{"ResponseRequest", commonOptions().with(object{
		"input": either{text, list{responseInput()}}, "instructions?": text, "previous_response_id?": text,
		"background?": boolean, "max_output_tokens?": count(), "truncation?": oneOf("auto", "disabled"),
		"include?": list{text}, "max_tool_calls?": count(),
		"reasoning?": object{"effort?": text, "summary?": oneOf("auto", "concise", "detailed")},
		"text?": object{
			"format?":    either{object{"type": oneOf("text", "json_object")}, typed("json_schema", schemaFields())},
			"verbosity?": oneOf("low", "medium", "high"),
		},
		"tools?":       list{either{typed("function", functionFields()), typed("mcp", object{"server_label": text})}},
		"tool_choice?": either{modes, function, typed("allowed_tools", object{"mode?": modes, "tools": list{function}})},
	})}
}

func responseRoutes() section {
	plainOrStreamed := media{asJSON: responses.Response{}, asEvents: events("OpenAI's events, if streamed")}
	return section{name: "Responses", page: "openai-responses", failure: openAIError(), operations: []operation{{
		route: "POST /v1/responses", id: "createResponse", summary: "Get a reply, or start one in the background",
		headers: retryHeaders(), body: responseRequest(), answer: plainOrStreamed,
	}, {
		route: "GET /v1/responses", id: "connectResponses", summary: "Open a WebSocket for responses",
	}, {
		route: "POST /v1/responses/compact", id: "compactResponse", summary: "Sum up a conversation, to go on from that",
		headers: retryHeaders(), answer: responses.Compaction{},
		body: object{
			"model": text, "input?": either{text, list{responseInput()}},
			"instructions?": text, "previous_response_id?": text,
		},
	}, {
		route: "GET /v1/responses/{id}", id: "getResponse", summary: "Read a response, or resume its stream",
		query: object{"stream?": boolean, "starting_after?": integer}, answer: plainOrStreamed,
	}, {
		route: "DELETE /v1/responses/{id}", id: "deleteResponse", summary: "Delete a response",
		answer: responses.Deleted{},
	}, {
		route: "POST /v1/responses/{id}/cancel", id: "cancelResponse", summary: "Stop a response",
		answer: responses.Response{},
	}, {
		route: "GET /v1/responses/{id}/input_items", id: "listResponseInput", summary: "List a response's input",
		query: object{"after?": text, "limit?": count(), "order?": oneOf("desc", "asc")}, answer: responses.ItemList{},
	}}}
}
