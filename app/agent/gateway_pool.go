package agent

import (
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/pool"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Pools tells of the pools that providers name or workers have joined.
func (g *Gateway) Pools() (pool.Status, error) {
	var named []string
	err := g.app.DB().NewQuery(`SELECT pool FROM providers WHERE pool != ''`).Column(&named)
	return g.opts.Pools.Status(named), problem.Wrap(err, "list the providers' pools")
}

// modelOf returns the model at a provider's address, or that of its pool.
func (g *Gateway) modelOf(provider *Provider, address model.Provider) model.Model {
	if provider.Pool() == "" {
		return model.New(address)
	}
	pooled := g.opts.Pools.Model(provider.Pool(), address)
	pooled.IsStillUsed = func() bool {
		used, err := records.Exists(g.app, `SELECT 1 FROM providers WHERE id = ? AND pool = ?`, provider.Id, pooled.Pool())
		return used || err != nil
	}
	return pooled
}
