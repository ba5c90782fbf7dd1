package agent

import (
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// KeepOneDefault keeps exactly one default agent, and the guide for as long as no other agent
// can reply. changed is the id of the agent that was just saved, which wins if it claims to be
// the default. It makes one change at most, since saving or deleting an agent calls it again.
func KeepOneDefault(app core.App, changed string) error {
	agents, err := Replying(app)
	if err != nil {
		return err
	}
	if len(agents) == 0 {
		return addGuide(app)
	}
	guide := slices.IndexFunc(agents, func(a *Agent) bool { return a.Id == GuideID })
	if guide >= 0 && len(agents) > 1 {
		return problem.Wrap(app.Delete(agents[guide]), "delete the guide")
	}

	defaults := slices.DeleteFunc(slices.Clone(agents), func(a *Agent) bool { return !a.Default() })
	switch len(defaults) {
	case 0:
		return saveDefault(app, agents[0], true)
	case 1:
		return nil
	default:
		former := slices.IndexFunc(defaults, func(a *Agent) bool { return a.Id != changed })
		return saveDefault(app, defaults[former], false)
	}
}

func saveDefault(app core.App, a *Agent, isDefault bool) error {
	a.SetDefault(isDefault)
	return problem.Wrap(app.Save(a), "change the default agent")
}

func addGuide(app core.App) error {
	guide, err := records.New[Agent](app)
	if err != nil {
		return err
	}
	guide.Id = GuideID
	guide.SetName("Guide")
	guide.SetModel("guide")
	guide.SetDefault(true)
	return problem.Wrap(app.Save(guide), "add the guide")
}
