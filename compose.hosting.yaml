# Adds an HTTPS proxy for the pages through which Slack workspaces install Byline:
#   docker compose -f compose.yaml -f compose.hosting.yaml up -d
# BYLINE_PUBLIC_URL in .env must be https:// and a name that leads to this machine, with no path.
services:
  proxy:
    image: caddy:2
    # The install port has the two pages and nothing else. Health and metrics stay private.
    command:
      - caddy
      - reverse-proxy
      - --from=${BYLINE_PUBLIC_URL:?Set BYLINE_PUBLIC_URL in .env}
      - --to=byline:${BYLINE_INSTALL_PORT:-3000}
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data
    restart: unless-stopped
    cap_drop:
      - ALL
    cap_add:
      - NET_BIND_SERVICE
    security_opt:
      - no-new-privileges:true

volumes:
  certificates:
