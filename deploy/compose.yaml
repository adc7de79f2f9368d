# Sayso with PostgreSQL, Redis and automatic HTTPS. docs/deployment.md has the steps.
name: sayso

x-sayso: &sayso
  image: sayso
  pull_policy: never
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    SAYSO_PUBLIC_URL: https://${SAYSO_DOMAIN:?Set SAYSO_DOMAIN in deploy/.env}
    SAYSO_DATABASE_URL: postgres://sayso:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}@postgres/sayso
    SAYSO_BROKER_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *sayso
    build:
      context: ..
      dockerfile: deploy/Containerfile
    command: [sayso, serve, --host, 0.0.0.0, --no-browser]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
      start_period: 60s

  worker:
    <<: *sayso
    command: [sayso, worker]
    cpu_shares: 128  # Answers come first.

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sayso]
      interval: 3s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # It holds nothing that matters.

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      SAYSO_DOMAIN: ${SAYSO_DOMAIN}
      SAYSO_UPSTREAM: web:8000
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data

volumes:
  data:
  postgres:
  caddy:
