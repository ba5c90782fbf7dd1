package upgrade_test

// release2 is the part of a manifest that release 1 could not store. Each field's
// type has a file, which both puts it into a fixture and checks it after an upgrade.
type release2 struct {
	Team      team
	Programs  programs
	Documents documents
	Personal  personal
	Tools     toolRuns
	Export    export
}

func makeRelease2(w *world) *release2 {
	r := new(release2)
	r.Team.make(w)
	r.Programs.make(w)
	r.Documents.make(w)
	r.Personal.make(w, r.Team.Agent)
	r.Tools.make(w)
	r.Export.make(w)
	r.Team.noteAudit(w)
	return r
}

func (r *release2) check(w *world) {
	r.Team.check(w)
	r.Programs.check(w)
	r.Documents.check(w)
	r.Personal.check(w)
	r.Tools.check(w)
	r.Export.check(w)
}
