package openai

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Model is an agent, as OpenAI's clients know it.
type Model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
	Name    string `json:"name"`
}

func modelOf(a *agent.Agent) Model {
	return Model{ID: a.Slug(), Object: "model", Created: a.Created().Unix(), OwnedBy: "chatkeep", Name: a.Name()}
}

// Models lists the agents that the actor may use.
func (s *Service) Models(actor access.Actor) ([]Model, error) {
	agents, err := agent.UsableBy(s.app, actor)
	models := []Model{}
	for _, usable := range agents {
		models = append(models, modelOf(usable))
	}
	return models, err
}

// Model returns one of Models.
func (s *Service) Model(actor access.Actor, id string) (Model, error) {
	found, err := s.findAgent(actor, id)
	if err != nil {
		return Model{}, err
	}
	return modelOf(found), nil
}

// findAgent never falls back on the default agent.
func (s *Service) findAgent(actor access.Actor, name string) (*agent.Agent, error) {
	found, err := agent.FindFor(s.app, actor, name)
	if name == "" || errors.Is(err, problem.ErrNotFound) {
		const message = "The model %.100q does not exist, or you may not use it. GET /v1/models lists yours."
		return nil, &Error{
			Status: http.StatusNotFound, Code: "model_not_found", Param: "model", Message: fmt.Sprintf(message, name),
		}
	}
	return found, err
}
