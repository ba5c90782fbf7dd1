//go:build openwebui
package openwebui_test
import ("testing";"os";"os/exec"; h "github.com/chatkeep/chatkeep/tests/harness")
func TestDump(t *testing.T){ w:=fill(t,h.NewModel(t)); os.RemoveAll("/tmp/movein/real"); exec.Command("cp","-r",w.Dir,"/tmp/movein/real").Run()
os.WriteFile("/tmp/movein/all.json",[]byte(w.root.Get("/api/v1/chats/all/db").OK().Body),0o600)
os.WriteFile("/tmp/movein/ann.json",[]byte(w.ann.Get("/api/v1/chats/all").OK().Body),0o600)}
