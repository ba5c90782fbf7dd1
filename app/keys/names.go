package keys

import "github.com/chatkeep/chatkeep/app/problem"

// Name is what an admin may know of anyone's key, in order to give it a budget.
type Name struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Owner    string `json:"owner"`
	Visitors bool   `json:"visitors"`
}

// Names lists everyone's keys.
func (s *Service) Names() ([]Name, error) {
	names := []Name{}
	err := s.app.DB().NewQuery(`SELECT id, name, owner, visitors FROM keys ORDER BY name, id`).All(&names)
	return names, problem.Wrap(err, "list the keys")
}
