# Chatkeep with NATS and two workers, each with a model server of its own. docs/workers.md has the steps.
#
#   echo NATS_SERVER_PASSWORD=s$(openssl rand -hex 16) >> deploy/.env
#   echo NATS_WORKER_PASSWORD=w$(openssl rand -hex 16) >> deploy/.env
#   docker compose -f deploy/compose.workers.yaml up
name: chatkeep-workers

x-chatkeep: &chatkeep
  build: ..
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-worker: &worker
  <<: *chatkeep
  # The image's check asks a server, and a worker listens on no port.
  healthcheck: { disable: true }
  # A worker finishes its replies before it ends.
  stop_grace_period: 5m
  depends_on:
    pull: { condition: service_completed_successfully }

x-ollama: &ollama
  image: ollama/ollama
  restart: unless-stopped
  environment:
    OLLAMA_CONTEXT_LENGTH: ${CHATKEEP_MODEL_CONTEXT:-8192}
  volumes: [ollama:/root/.ollama]
  healthcheck:
    test: [CMD, ollama, list]
    interval: 5s
    retries: 20

services:
  chatkeep:
    <<: *chatkeep
    ports: ["${CHATKEEP_PORT:-8090}:8090"]
    environment:
      CHATKEEP_NATS_URL: nats://server:${NATS_SERVER_PASSWORD:?set it in deploy/.env}@nats:4222
      CHATKEEP_URL: ${CHATKEEP_URL:-}
      CHATKEEP_PROXY_HEADER: ${CHATKEEP_PROXY_HEADER:-}
    volumes: [chatkeep:/data]
    tmpfs: ["/tmp:mode=1777"]

  # It publishes no port. Before you do that for workers elsewhere, turn on TLS in nats.conf.
  nats:
    image: nats:2
    restart: unless-stopped
    command: [--config, /etc/nats/nats.conf]
    environment:
      NATS_SERVER_PASSWORD: ${NATS_SERVER_PASSWORD:?set it in deploy/.env}
      NATS_WORKER_PASSWORD: ${NATS_WORKER_PASSWORD:?set it in deploy/.env}
    volumes: [./nats.conf:/etc/nats/nats.conf:ro]

  worker-1:
    <<: *worker
    command: [worker, --pool, gpu, --name, worker-1, --concurrency, "1"]
    environment:
      CHATKEEP_NATS_URL: &worker-nats nats://gpu:${NATS_WORKER_PASSWORD:?set it in deploy/.env}@nats:4222
      CHATKEEP_WORKER_MODEL_URL: http://ollama-1:11434/v1

  worker-2:
    <<: *worker
    command: [worker, --pool, gpu, --name, worker-2, --concurrency, "1"]
    environment:
      CHATKEEP_NATS_URL: *worker-nats
      CHATKEEP_WORKER_MODEL_URL: http://ollama-2:11434/v1

  ollama-1: *ollama
  ollama-2: *ollama

  # Downloads the model once, into the folder that both share.
  pull:
    image: ollama/ollama
    environment:
      OLLAMA_HOST: ollama-1:11434
      MODEL: ${CHATKEEP_MODEL:-llama3.2}
    entrypoint: [sh, -c, 'ollama show "$$MODEL" >/dev/null 2>&1 || ollama pull "$$MODEL"']
    depends_on:
      ollama-1: { condition: service_healthy }
      ollama-2: { condition: service_healthy }

volumes:
  chatkeep:
  ollama:
