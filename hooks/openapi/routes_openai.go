package openapi

import "github.com/chatkeep/chatkeep/app/openai"

func openAIError() shape {
	textOrNull := either{text, null}
	return named{"OpenaiError", object{
		"error": object{"message": text, "type": text, "param": textOrNull, "code": textOrNull},
	}}
}

func dataURL() shape {
	return about(noted{text, "pattern", "^data:"}, "A base64 data URL. The server fetches no address")
}

func retryHeaders() object {
	return object{"Idempotency-Key?": about(text, "A repeat with the same key joins the reply of the first try")}
}

// commonOptions are the fields that Chat Completions and Responses have alike.
func commonOptions() object {
	return object{
		"model": about(text, "An agent's slug"), "stream?": boolean, "store?": boolean,
		"metadata?": map[string]string{}, "user?": text, "safety_identifier?": text, "prompt_cache_key?": text,
		"temperature?": between(0, 2), "top_p?": between(0, 1),
		"frequency_penalty?": between(-2, 2), "presence_penalty?": between(-2, 2), "parallel_tool_calls?": boolean,
	}
}

func functionFields() object {
	return object{"name": text, "description?": text, "parameters?": anyObject, "strict?": boolean}
}

func schemaFields() object {
	return object{"name?": text, "description?": text, "schema": anyObject, "strict?": boolean}
}

func completionMessage() shape {
	part := either{
		typed("text", object{"text": text}),
		typed("image_url", object{"image_url": object{"url": dataURL()}}),
		typed("file", object{"file": object{"file_data": dataURL(), "filename?": text}}),
	}
	content := named{"CompletionContent", either{text, list{part}}}
	call := typed("function", object{"id": text, "function": object{"name": text, "arguments": text}})
	return either{
		object{"role": oneOf("system", "developer", "user"), "content": content, "name?": text},
		object{"role": oneOf("assistant"), "content?": either{content, null}, "tool_calls?": list{call}},
		object{"role": oneOf("tool"), "content": content, "tool_call_id": text},
	}
}

func completionRequest() shape {
	return named{"CompletionRequest", commonOptions().with(object{
		"messages":        list{completionMessage()},
		"stream_options?": object{"include_usage?": boolean},
		"max_tokens?":     count(), "max_completion_tokens?": count(), "seed?": integer,
		"stop?": either{text, list{text}}, "logit_bias?": map[string]float64{},
		"reasoning_effort?": text, "verbosity?": oneOf("low", "medium", "high"),
		"response_format?": either{
			object{"type": oneOf("text", "json_object")}, typed("json_schema", object{"json_schema": schemaFields()}),
		},
		"tools?": list{typed("function", object{"function": functionFields()})},
		"tool_choice?": either{
			oneOf("auto", "none", "required"), typed("function", object{"function": object{"name": text}}),
		},
	})}
}

func completionRoutes() section {
	return section{name: "Chat Completions", page: "openai-api", failure: openAIError(), operations: []operation{{
		route: "GET /v1/models", id: "listModels", summary: "List the agents that you may use",
		who: anyLogin, answer: object{"object": oneOf("list"), "data": []openai.Model{}},
	}, {
		route: "GET /v1/models/{id}", id: "getModel", summary: "Read one of them",
		who: anyLogin, answer: openai.Model{},
	}, {
		route: "POST /v1/chat/completions", id: "createCompletion", summary: "Get a reply",
		headers: retryHeaders(), body: completionRequest(),
		answer: media{asJSON: openai.Completion{}, asEvents: events("OpenAI's chunks, with `stream: true`")},
	}, {
		route: "GET /v1/chat/completions/{id}", id: "getCompletion", summary: "Get it again, once it has ended",
		answer: openai.Completion{},
	}, {
		route: "POST /v1/chat/completions/{id}/cancel", id: "cancelCompletion", summary: "Stop a reply",
		answer: object{"id": text, "status": text},
	}}}
}
