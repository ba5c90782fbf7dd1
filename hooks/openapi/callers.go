package openapi

// callers says who may call an operation.
type callers int

const (
	usersAndKeys callers = iota // the commonest, which the tables leave out
	anyLogin
	users
	admins
	owners
	keysOnly
	anyone
	outsideAgents
	scrapers
)

// describe returns a sentence for people, and the operation's security requirements.
func (c callers) describe() (note string, security []node) {
	oneOf := func(schemes ...string) (security []node) {
		for _, scheme := range schemes {
			security = append(security, node{scheme: []string{}})
		}
		return security
	}
	switch c {
	case anyLogin:
		return "For users, keys and visitors.", oneOf("login", "key")
	case users:
		return "For users, and not for their keys.", oneOf("login")
	case admins:
		return "For admins.", oneOf("login")
	case owners:
		return "For owners.", oneOf("login")
	case keysOnly:
		return "For keys.", oneOf("key")
	case anyone:
		return "It needs no login.", []node{}
	case outsideAgents:
		return "For outside agents.", oneOf("agentKey")
	case scrapers:
		return "For Prometheus.", oneOf("metricsToken")
	default:
		return "For users and keys.", oneOf("login", "key")
	}
}

func securitySchemes() node {
	bearer := func(description string) node {
		return node{"type": "http", "scheme": "bearer", "description": description}
	}
	return node{
		"login": node{
			"type": "apiKey", "in": "header", "name": "Authorization",
			"description": "The token of a sign-in, or a visitor's",
		},
		"key":          bearer("An API key"),
		"agentKey":     bearer("An outside agent's key"),
		"metricsToken": bearer("CHATKEEP_METRICS_TOKEN"),
	}
}
