package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestASecretComesFromAFileAsEditorsSaveIt(t *testing.T) {
	for _, content := range []string{"key", "\ufeffkey\r\n", "\xff\xfek\x00e\x00y\x00\r\x00\n\x00"} {
		path := filepath.Join(t.TempDir(), "key")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Load([]string{"CHATKEEP_MODEL_KEY_FILE=" + path})
		if err != nil || c.ModelKey != "key" {
			t.Errorf("%q gave the key %q and the error %v", content, c.ModelKey, err)
		}
	}
}

func TestDomainsAreAListOfNames(t *testing.T) {
	c, err := Load([]string{"CHATKEEP_SSO_DOMAINS=a.test, B.test,"})
	if err != nil || !reflect.DeepEqual(c.SSODomains, []string{"a.test", "B.test"}) {
		t.Errorf("got %q and the error %v", c.SSODomains, err)
	}
	for _, bad := range []string{"@a.test", "*", "*.a.test", "https://a.test"} {
		_, err := Load([]string{"CHATKEEP_SSO_DOMAINS=b.test," + bad})
		if err == nil || !strings.Contains(err.Error(), "CHATKEEP_SSO_DOMAINS") {
			t.Errorf("%q gave the error %v", bad, err)
		}
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	for field := range reflect.TypeFor[Config]().Fields() {
		if name := field.Tag.Get("env"); !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/settings.md lacks %s", name)
		}
	}
}
