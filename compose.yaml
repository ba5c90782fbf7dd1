# Chatkeep with a model of its own: run `docker compose up`, and open the link that it prints.
# For another model: CHATKEEP_MODEL=qwen3:8b docker compose up
name: chatkeep

services:
  chatkeep:
    build: .
    restart: unless-stopped
    ports: ["${CHATKEEP_PORT:-8090}:8090"]
    environment:
      CHATKEEP_MODEL_URL: http://ollama:11434/v1
      CHATKEEP_MODEL: &model ${CHATKEEP_MODEL:-llama3.2}
      CHATKEEP_MODEL_CONTEXT: &context ${CHATKEEP_MODEL_CONTEXT:-8192}
      CHATKEEP_URL: ${CHATKEEP_URL:-}
      CHATKEEP_PROXY_HEADER: ${CHATKEEP_PROXY_HEADER:-}
    volumes: [chatkeep:/data]
    read_only: true
    # Without a mode, the mount copies that of the image's folder, but belongs to root.
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    depends_on:
      pull: { condition: service_completed_successfully }

  ollama:
    image: ollama/ollama
    restart: unless-stopped
    environment:
      OLLAMA_CONTEXT_LENGTH: *context
    volumes: [ollama:/root/.ollama]
    healthcheck:
      test: [CMD, ollama, list]
      interval: 5s
      retries: 20

  # Downloads the model once. Later starts need no network.
  pull:
    image: ollama/ollama
    environment:
      OLLAMA_HOST: ollama:11434
      MODEL: *model
    entrypoint: [sh, -c, 'ollama show "$$MODEL" >/dev/null 2>&1 || ollama pull "$$MODEL"']
    depends_on:
      ollama: { condition: service_healthy }

volumes:
  chatkeep:
  ollama:
