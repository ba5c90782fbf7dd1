version: "2"
run:
  build-tags: [no_default_driver, services, openwebui]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    # Imports point down. Each layer may import itself and those before it; docs/architecture.md has the picture.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/app/{model,journal,search,markup,plaintext,extract,outbound,sqlite,config,lazy,logs,problem,records,wait,writequeue,disk,bodies,streams,quota,pool}/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        access:
          list-mode: lax
          files: ["**/app/{access,audit}/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
            - github.com/chatkeep/chatkeep/app/access
            - github.com/chatkeep/chatkeep/app/audit
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        agents:
          list-mode: lax
          files: ["**/app/{agent,usage}/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
            - github.com/chatkeep/chatkeep/app/access
            - github.com/chatkeep/chatkeep/app/audit
            - github.com/chatkeep/chatkeep/app/agent
            - github.com/chatkeep/chatkeep/app/usage
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        chats:
          list-mode: lax
          files: ["**/app/chat/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
            - github.com/chatkeep/chatkeep/app/access
            - github.com/chatkeep/chatkeep/app/audit
            - github.com/chatkeep/chatkeep/app/agent
            - github.com/chatkeep/chatkeep/app/usage
            - github.com/chatkeep/chatkeep/app/chat
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        tools:
          list-mode: lax
          files: ["**/app/tool/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
            - github.com/chatkeep/chatkeep/app/access
            - github.com/chatkeep/chatkeep/app/audit
            - github.com/chatkeep/chatkeep/app/agent
            - github.com/chatkeep/chatkeep/app/usage
            - github.com/chatkeep/chatkeep/app/chat
            - github.com/chatkeep/chatkeep/app/tool
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        documents:
          list-mode: lax
          files: ["**/app/document/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
            - github.com/chatkeep/chatkeep/app/access
            - github.com/chatkeep/chatkeep/app/audit
            - github.com/chatkeep/chatkeep/app/agent
            - github.com/chatkeep/chatkeep/app/usage
            - github.com/chatkeep/chatkeep/app/chat
            - github.com/chatkeep/chatkeep/app/tool
            - github.com/chatkeep/chatkeep/app/document
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        replies:
          list-mode: lax
          files: ["**/app/reply/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
            - github.com/chatkeep/chatkeep/app/access
            - github.com/chatkeep/chatkeep/app/audit
            - github.com/chatkeep/chatkeep/app/agent
            - github.com/chatkeep/chatkeep/app/usage
            - github.com/chatkeep/chatkeep/app/chat
            - github.com/chatkeep/chatkeep/app/tool
            - github.com/chatkeep/chatkeep/app/document
            - github.com/chatkeep/chatkeep/app/reply
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        readers:
          list-mode: lax
          files: ["**/app/{live,review}/**", "!$test", "!**/chattest/**"]
          allow:
            - github.com/chatkeep/chatkeep/app/model
            - github.com/chatkeep/chatkeep/app/journal
            - github.com/chatkeep/chatkeep/app/search
            - github.com/chatkeep/chatkeep/app/markup
            - github.com/chatkeep/chatkeep/app/plaintext
            - github.com/chatkeep/chatkeep/app/extract
            - github.com/chatkeep/chatkeep/app/outbound
            - github.com/chatkeep/chatkeep/app/sqlite
            - github.com/chatkeep/chatkeep/app/config
            - github.com/chatkeep/chatkeep/app/lazy
            - github.com/chatkeep/chatkeep/app/logs
            - github.com/chatkeep/chatkeep/app/problem
            - github.com/chatkeep/chatkeep/app/records
            - github.com/chatkeep/chatkeep/app/wait
            - github.com/chatkeep/chatkeep/app/writequeue
            - github.com/chatkeep/chatkeep/app/disk
            - github.com/chatkeep/chatkeep/app/bodies
            - github.com/chatkeep/chatkeep/app/streams
            - github.com/chatkeep/chatkeep/app/quota
            - github.com/chatkeep/chatkeep/app/pool
            - github.com/chatkeep/chatkeep/app/access
            - github.com/chatkeep/chatkeep/app/audit
            - github.com/chatkeep/chatkeep/app/agent
            - github.com/chatkeep/chatkeep/app/usage
            - github.com/chatkeep/chatkeep/app/chat
            - github.com/chatkeep/chatkeep/app/tool
            - github.com/chatkeep/chatkeep/app/document
            - github.com/chatkeep/chatkeep/app/reply
            - github.com/chatkeep/chatkeep/app/live
            - github.com/chatkeep/chatkeep/app/review
          deny:
            - pkg: github.com/chatkeep/chatkeep/app
            - pkg: github.com/chatkeep/chatkeep/hooks
        edges:
          list-mode: lax
          files: ["**/app/{aisdk,openai,bots,ingest,importer,movein,export,share,insight,expiry,backup,history,keys,prompt,team,webhook}/**", "!$test", "!**/chattest/**"]
          deny:
            - pkg: github.com/chatkeep/chatkeep/hooks
            - pkg: github.com/chatkeep/chatkeep/app$
    errcheck:
      exclude-functions:
        # These keep their first error for Flush to report.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteString
        - (*encoding/csv.Writer).Write
        # Its only error is the end of its context, which a loop tests by itself.
        - github.com/chatkeep/chatkeep/app/wait.Sleep
    misspell:
      ignore-rules: [cancelled, cancelling]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      # A typed record's accessors are named after its fields, which docs/api.md describes.
      - path: _record\.go$
        linters: [revive]
        text: exported method
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/chatkeep/chatkeep]
