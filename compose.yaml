# Settings come from .env: copy .env.example. docs/operations.md has the steps.
name: byline

services:
  byline:
    build: .
    env_file:
      # Raw, or Compose would expand a $ in a password.
      - path: .env
        format: raw
    environment:
      # The PostgreSQL client reads this, so the password needs no escaping in a URL.
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - data:/data
    restart: unless-stopped
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  postgres:
    profiles:
      - postgres
    image: postgres:17
    environment:
      POSTGRES_USER: byline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped
    healthcheck:
      # Over TCP, which stays closed while a new database is being initialised.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=byline]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
