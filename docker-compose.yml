# `docker compose up`, then open https://localhost:8443 as alice / alice. See docs/compose.md.
name: frontdesk

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-health-timing: &health-timing
  interval: 5s
  timeout: 10s
  retries: 5
  start_period: 5m

x-postgres: &postgres
  image: postgres:17
  restart: unless-stopped
  healthcheck:
    <<: *health-timing
    # Over TCP, because the server that first sets up the database listens on a socket only.
    test: [CMD-SHELL, pg_isready -h 127.0.0.1 -U $$POSTGRES_USER]

services:
  prepare:
    build: .
    command: [python, /opt/frontdesk/deploy/compose/prepare.py, /volumes]
    user: root # a new volume belongs to root
    network_mode: none
    environment:
      # Each certificate covers the hosts of these URLs.
      APP_URLS: https://localhost:8443 https://app:8443
      KEYCLOAK_URLS: https://localhost:8543 https://keycloak:8443
      DATABASE_URL: postgresql://frontdesk@chainlit-db:5432/frontdesk
    volumes:
      - authority:/volumes/authority
      - app-secrets:/volumes/app-secrets
      - sample-agent-secrets:/volumes/sample-agent-secrets
      - chainlit-db-secrets:/volumes/chainlit-db-secrets
      - keycloak-secrets:/volumes/keycloak-secrets
      - keycloak-db-secrets:/volumes/keycloak-db-secrets
      - keycloak-import:/volumes/keycloak-import

  app:
    <<: *confined
    build: .
    command: [frontdesk, serve, --host, 0.0.0.0, --port, "8443"]
    restart: unless-stopped
    stop_grace_period: 30s # running turns get 20
    ports: ["127.0.0.1:8443:8443"]
    networks: [default, chainlit-db]
    environment:
      FRONTDESK_PUBLIC_URL: https://localhost:8443
      FRONTDESK_AGENT: http://sample-agent:8080
      FRONTDESK_AGENT_ALLOW_HTTP: "true"
      FRONTDESK_GENERATED_VIEWS: "true"
      FRONTDESK_BRAND_FILE: /opt/frontdesk/demo/brand.toml
      FRONTDESK_DATABASE_URL_FILE: /secrets/database-url
      FRONTDESK_SECRET_KEY_FILE: /secrets/secret-key
      FRONTDESK_TLS_CERT: /secrets/tls.pem
      FRONTDESK_TLS_KEY: /secrets/tls.pem
      FRONTDESK_CA_FILE: /secrets/ca.crt
      OAUTH_KEYCLOAK_BASE_URL: https://localhost:8543
      OAUTH_KEYCLOAK_INTERNAL_URL: https://keycloak:8443
      OAUTH_KEYCLOAK_REALM: frontdesk
      OAUTH_KEYCLOAK_CLIENT_ID: frontdesk
      OAUTH_KEYCLOAK_CLIENT_SECRET_FILE: /secrets/client-secret
    volumes:
      - app-secrets:/secrets:ro
    healthcheck:
      <<: *health-timing
      test:
        - CMD
        - python
        - /opt/frontdesk/deploy/compose/is_ready.py
        - https://localhost:8443/readyz
        - /secrets/ca.crt
    depends_on:
      prepare: { condition: service_completed_successfully }
      chainlit-db: { condition: service_healthy }
      keycloak: { condition: service_healthy }
      sample-agent: { condition: service_healthy }

  sample-agent:
    <<: *confined
    build: .
    command: [python, -m, demo.agent]
    restart: unless-stopped
    environment:
      SAMPLE_AGENT_HOST: 0.0.0.0
      SAMPLE_AGENT_PORT: "8080"
      SAMPLE_AGENT_ISSUER: https://localhost:8543/realms/frontdesk
      SAMPLE_AGENT_JWKS_URL: https://keycloak:8443/realms/frontdesk/protocol/openid-connect/certs
      SAMPLE_AGENT_AUDIENCE: frontdesk-agent
      SAMPLE_AGENT_CA_FILE: /secrets/ca.crt
      SAMPLE_AGENT_DATA_DIR: /var/lib/sample-agent
    volumes:
      - sample-agent-secrets:/secrets:ro
      - sample-agent-data:/var/lib/sample-agent
    healthcheck:
      <<: *health-timing
      test: [CMD, python, /opt/frontdesk/deploy/compose/is_ready.py, "http://127.0.0.1:8080/ping"]
    depends_on:
      prepare: { condition: service_completed_successfully }
      keycloak: { condition: service_healthy }

  chainlit-db:
    <<: *postgres
    networks: [chainlit-db]
    environment:
      POSTGRES_USER: frontdesk
      POSTGRES_DB: frontdesk
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - chainlit-db-secrets:/secrets:ro
      - chainlit-db-data:/var/lib/postgresql/data
    depends_on:
      prepare: { condition: service_completed_successfully }

  keycloak:
    image: quay.io/keycloak/keycloak:26.7.3
    entrypoint: [bash, /scripts/start-keycloak.sh, /secrets]
    command: [/opt/keycloak/bin/kc.sh, start, --import-realm]
    restart: unless-stopped
    mem_limit: 2g # Keycloak sizes its heap from this
    ports: ["127.0.0.1:8543:8443"]
    networks: [default, keycloak-db]
    environment:
      # The issuer is always the browser's address, even for tokens fetched inside the network.
      KC_HOSTNAME: https://localhost:8543
      KC_HOSTNAME_BACKCHANNEL_DYNAMIC: "true"
      KC_HTTP_HOST: 0.0.0.0
      KC_HTTPS_PORT: "8443"
      KC_HTTPS_CERTIFICATE_FILE: /secrets/tls.pem
      KC_HTTPS_CERTIFICATE_KEY_FILE: /secrets/tls.pem
      KC_TRUSTSTORE_PATHS: /secrets/ca.crt # for back-channel logout
      KC_DB: postgres
      KC_DB_URL: jdbc:postgresql://keycloak-db:5432/keycloak
      KC_DB_USERNAME: keycloak
      KC_CACHE: local
      KC_HEALTH_ENABLED: "true"
      KC_HTTP_MANAGEMENT_SCHEME: http
      KC_HTTP_MANAGEMENT_HOST: 127.0.0.1
      KC_HTTP_MANAGEMENT_PORT: "9000"
      KC_BOOTSTRAP_ADMIN_USERNAME: admin
      # Placeholders in the realm.
      FRONTDESK_PUBLIC_URL: https://localhost:8443
      FRONTDESK_INTERNAL_URL: https://app:8443
    volumes:
      - keycloak-secrets:/secrets:ro
      - keycloak-import:/opt/keycloak/data/import:ro
      - ./deploy/compose:/scripts:ro
    healthcheck:
      <<: *health-timing
      test: [CMD, bash, /scripts/keycloak-is-ready.sh]
    depends_on:
      prepare: { condition: service_completed_successfully }
      keycloak-db: { condition: service_healthy }

  keycloak-db:
    <<: *postgres
    networks: [keycloak-db]
    environment:
      POSTGRES_USER: keycloak
      POSTGRES_DB: keycloak
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - keycloak-db-secrets:/secrets:ro
      - keycloak-db-data:/var/lib/postgresql/data
    depends_on:
      prepare: { condition: service_completed_successfully }

networks:
  chainlit-db: { internal: true }
  keycloak-db: { internal: true }

volumes:
  authority:
  app-secrets:
  sample-agent-secrets:
  sample-agent-data:
  chainlit-db-secrets:
  chainlit-db-data:
  keycloak-secrets:
  keycloak-import:
  keycloak-db-secrets:
  keycloak-db-data:
