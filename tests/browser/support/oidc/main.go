// Command oidc serves mockoidc, an OpenID Connect provider, for the browser tests. Its arguments are an
// address and a JSON list of users, who are signed in there one after the other and agree at once.
package main

import (
	"encoding/json"
	"log"
	"net"
	"os"

	"github.com/oauth2-proxy/mockoidc"
)

func main() {
	if err := serve(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
	select {}
}

func serve(address, userList string) error {
	var users []*mockoidc.MockUser
	if err := json.Unmarshal([]byte(userList), &users); err != nil {
		return err
	}
	provider, err := mockoidc.NewServer(nil)
	if err != nil {
		return err
	}
	provider.ClientID, provider.ClientSecret = "chatkeep", "secret"
	for _, user := range users {
		provider.QueueUser(user)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return provider.Start(listener, nil)
}
