// Package outbound makes requests to addresses that a user, a model or another server has named.
// Such an address must not lead into the network that Chatkeep runs in.
package outbound

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// ErrNotPublic refuses a connection. It does not say what a name resolved to.
var ErrNotPublic = errors.New("the address is not on the public internet, and not in CHATKEEP_OUTBOUND_ALLOW")

// NewClient returns a client that connects only to public addresses and to those in allowed.
// It checks each connection as it is made, so neither a redirect nor a name whose address changes
// gets past it. For the same reason it uses no proxy.
func NewClient(allowed []netip.Prefix) *http.Client {
	dialer := &net.Dialer{
		Timeout: 10 * time.Second,
		Control: func(_, address string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return Check(target.Addr(), allowed)
		},
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = nil
	transport.DialContext = dialer.DialContext
	return &http.Client{Transport: transport}
}

// publicOnly knows the ranges that IANA has set aside.
var publicOnly = ssrf.New()

// Check returns ErrNotPublic unless address is public or lies in allowed.
func Check(address netip.Addr, allowed []netip.Prefix) error {
	address = address.Unmap().WithZone("")
	if slices.ContainsFunc(allowed, func(p netip.Prefix) bool { return p.Contains(address) }) {
		return nil
	}
	if publicOnly.SafeAddr(address) != nil {
		return ErrNotPublic
	}
	return nil
}
