package outbound

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

func TestOnlyPublicAndAllowedAddressesPass(t *testing.T) {
	allowed := []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}
	passes := map[string]bool{
		"93.184.216.34 2606:4700::1111 ::ffff:93.184.216.34 10.1.2.3 ::ffff:10.1.2.3":               true,
		"0.0.0.0 127.0.0.1 10.2.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 224.0.0.1":        false,
		":: ::1 ::ffff:127.0.0.1 fe80::1%eth0 fd00::1 ff02::1 64:ff9b::a00:1 2002:a00:1:: ::7f00:1": false,
	}
	for addresses, want := range passes {
		for address := range strings.FieldsSeq(addresses) {
			if err := Check(netip.MustParseAddr(address), allowed); (err == nil) != want {
				t.Errorf("%s: %v", address, err)
			}
		}
	}
}

func TestANameThatLeadsToThisMachineIsRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the server was reached")
	}))
	defer server.Close()
	for _, address := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		answer, err := NewClient(nil).Get(address)
		if err == nil {
			answer.Body.Close()
		}
		if !errors.Is(err, ErrNotPublic) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
