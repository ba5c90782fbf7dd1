// Package app opens PocketBase and builds Chatkeep's parts on it.
package app

import (
	"math"
	"path/filepath"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/aisdk"
	"github.com/chatkeep/chatkeep/app/backup"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/bots/slack"
	"github.com/chatkeep/chatkeep/app/bots/telegram"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/ingest"
	"github.com/chatkeep/chatkeep/app/insight"
	"github.com/chatkeep/chatkeep/app/keys"
	"github.com/chatkeep/chatkeep/app/live"
	"github.com/chatkeep/chatkeep/app/movein"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/openai/responses"
	"github.com/chatkeep/chatkeep/app/pool"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/review"
	"github.com/chatkeep/chatkeep/app/share"
	"github.com/chatkeep/chatkeep/app/sqlite"
	"github.com/chatkeep/chatkeep/app/streams"
	"github.com/chatkeep/chatkeep/app/team"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/webhook"
	"github.com/chatkeep/chatkeep/app/writequeue"
	_ "github.com/chatkeep/chatkeep/migrations" // registers them
)

// App is PocketBase with Chatkeep's parts.
type App struct {
	*pocketbase.PocketBase
	Config config.Config

	Writes  *writequeue.Queue
	Ledger  *usage.Ledger
	Chats   *chat.Store
	Pools   *pool.Hub
	Gateway *agent.Gateway
	Replies *reply.Runner
	Live    *live.Hub
	Review  *review.Service
	documentParts
	toolParts

	AISDK      *aisdk.Service
	OpenAI     *openai.Service
	Responses  *responses.Service
	Bots       *bots.Hub
	Webhooks   *webhook.Sender
	Ingest     *ingest.Service
	Importer   *importer.Importer
	Mover      *movein.Mover
	Exporter   *export.Exporter
	ShareLinks *share.Links
	Insights   *insight.Analyst

	Setup   *access.Setup
	Team    *team.Service
	Keys    *keys.Service
	Streams *streams.Places
	Backups *backup.Status
	// LoginChanges counts the changes to users, superusers and keys, so that an open
	// stream knows when to check its reader again.
	LoginChanges atomic.Int64

	lock       *flock.Flock // kept, or its file would be closed as garbage
	background *background
}

// New builds the app. It opens nothing until a command runs.
func New(c config.Config) *App {
	useS3SessionToken(c)
	pb := newPocketBase(c)
	a := &App{PocketBase: pb, Config: c, background: newBackground()}

	a.Writes = new(writequeue.Queue)
	a.Ledger = usage.NewLedger(pb, a.Writes)
	a.Ledger.OnWarning = a.warnOfBudget
	a.Extractor = extract.NewReader(a.DataDir())
	a.Webhooks = webhook.NewSender(pb, a.Writes, c.OutboundAllow)
	a.Chats = chat.NewStore(pb, chat.Options{
		TaskLimit:    c.UserTaskLimit,
		QuickChatTTL: c.QuickChatTTL,
		Retention:    c.Retention,
		SyncFiles:    c.SurvivePowerLoss(),
		Writes:       a.Writes,
		Ledger:       a.Ledger,
		Reader:       a.Extractor,
		OnEvent:      a.Webhooks.Record,
	})
	a.Pools = pool.NewHub(pool.Address{URL: c.NATSURL, Creds: c.NATSCreds}, c.WorkerTimeout)
	a.Gateway = agent.NewGateway(pb, agent.GatewayOptions{
		Ledger:       a.Ledger,
		Pools:        a.Pools,
		StallTimeout: c.StallTimeout,
		OpenImage:    a.Chats.OpenAttachment,
	})
	a.Review = review.New(pb, a.Chats)
	a.buildDocuments()
	a.buildTools()
	a.buildReplies()
	a.Live = live.NewHub(pb, a.Chats, reply.KeepAlive)

	a.AISDK = aisdk.New(pb, a.Chats, a.Writes, a.Replies)
	a.OpenAI = openai.New(pb, a.Chats, a.Writes, a.Gateway, a.Replies)
	a.Responses = responses.New(pb, a.Chats, a.Writes, a.Replies, a.OpenAI)
	a.Bots = bots.NewHub(pb, a.Chats, a.Replies, a.Ledger,
		bots.Services{"telegram": telegram.New, "slack": slack.New})
	a.Ingest = ingest.New(pb, a.Chats, a.Writes, c)
	a.Importer = importer.New(pb, a.Chats, a.Writes)
	a.Mover = movein.New(pb, a.Chats, a.Writes, a.Importer)
	a.Exporter = export.New(pb, a.Chats, a.Replies)
	a.ShareLinks = share.NewLinks(pb, a.Chats, a.Exporter)
	a.Insights = insight.New(pb, a.Chats, a.Gateway, insight.Options{
		Interval:    c.InsightInterval,
		Cooldown:    c.InsightCooldown,
		SkipMembers: !c.AdminsReadChats,
		Go:          a.Go,
	})

	a.Setup = access.NewSetup(pb)
	a.Team = team.New(pb, a.Writes, team.Options{Domains: c.SSODomains, GroupsClaim: c.SSOGroupsClaim})
	a.Keys = keys.New(pb, a.Chats, a.Writes, a.Go)
	a.Streams = streams.New(c.StreamLimit)
	a.Backups = backup.NewStatus(pb)
	return a
}

// readConnections is not PocketBase's 120, since each has its own memory.
const readConnections = 8

func newPocketBase(c config.Config) *pocketbase.PocketBase {
	connect := func(path string) (*dbx.DB, error) {
		if filepath.Base(path) == auxiliaryFile {
			return sqlite.OpenLog(path)
		}
		return sqlite.Open(path, c.SurvivePowerLoss())
	}
	pb := pocketbase.NewWithConfig(pocketbase.Config{
		DefaultDataDir:   "pb_data",
		DBConnect:        connect,
		DataMaxOpenConns: readConnections,
		DataMaxIdleConns: readConnections, // or a busy server would keep opening new ones
		AuxMaxOpenConns:  2,
		AuxMaxIdleConns:  1,
	})
	pb.OnBootstrap().Unbind(pocketbase.ModerncDepsCheckHookId)
	pb.OnBootstrap().Bind(&hook.Handler[*core.BootstrapEvent]{Priority: math.MaxInt, Func: shareCommits})
	return pb
}

func shareCommits(e *core.BootstrapEvent) error {
	if err := e.Next(); err != nil {
		return err
	}
	sqlite.ShareCommits(e.App.NonconcurrentDB().(*dbx.DB))
	return nil
}
