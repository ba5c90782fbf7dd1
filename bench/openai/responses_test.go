package openai

import (
	"net/http"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const responses = "/v1/responses"

func streamedResponse(key *h.Client, agent string) (string, error) {
	return readStream(key, http.MethodPost, responses, h.Fields{"model": agent, "input": "Go", "stream": true}, "delta")
}

func plainResponse(key *h.Client, agent string) (string, error) {
	answer, err := key.Try(http.MethodPost, responses, h.Fields{"model": agent, "input": "Go"})
	return answer.Str("output.0.content.0.text"), err
}

func BenchmarkResponsesCPU(b *testing.B) { compareCPU(b, streamedResponse, plainResponse) }
