package insight

import "errors"

// Status is all that an admin needs in order to know why a chat has insights or none.
type Status struct {
	Enabled bool   `json:"enabled"`
	Agent   string `json:"agent"`
	// Writer is the name of the agent that writes insights, or empty if none can.
	Writer          string    `json:"writer"`
	IntervalSeconds float64   `json:"intervalSeconds"`
	CooldownSeconds float64   `json:"cooldownSeconds"`
	Backlog         Backlog   `json:"backlog"`
	Failures        []Failure `json:"failures"`
	Running         bool      `json:"running"`
	Run             *Run      `json:"run"`
}

// Status reports on the settings, the backlog and the latest batch.
func (a *Analyst) Status() (Status, error) {
	s := Status{IntervalSeconds: a.interval().Seconds(), CooldownSeconds: a.opts.Cooldown.Seconds()}
	// The run is read first, so that the backlog has all that a finished run wrote.
	a.withLock(func() {
		s.Running = a.stopRun != nil
		if a.run != nil {
			s.Run = new(*a.run)
		}
	})
	enabled, chosen, err := a.settings()
	if err != nil {
		return s, err
	}
	s.Enabled, s.Agent = enabled, chosen
	writer, err := a.findWriter(chosen)
	if err == nil {
		s.Writer = writer.Name()
	} else if !errors.Is(err, ErrNoAgent) && !errors.Is(err, errAgentGone) {
		return s, err
	}
	s.Backlog, err = a.backlog()
	if err != nil {
		return s, err
	}
	s.Failures, err = a.failures()
	return s, err
}
