name: whilom

x-whilom: &whilom
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  environment:
    WHILOM_STORE: bolt://neo4j:7687
    WHILOM_NEO4J_PASSWORD: "${WHILOM_NEO4J_PASSWORD:?set it to a password of 8 or more characters, with no slash}"
  volumes:
    - models:/models
  depends_on:
    neo4j:
      condition: service_healthy

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: "neo4j/${WHILOM_NEO4J_PASSWORD:?set it to a password of 8 or more characters, with no slash}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 2g
      # Erased text leaves the transaction logs when they are pruned. Only `whilom copy --move` clears the other files.
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_tx__log_rotation_size: 16MiB
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", "wget -q -O /dev/null http://localhost:7474"]
      interval: 5s
      retries: 40

  server: &server
    <<: *whilom
    # Every address of the container. The host publishes it on loopback only.
    command: [serve, --host, 0.0.0.0, --allow-host, server, --allow-host, server2]
    ports:
      - "127.0.0.1:8420:8420"
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8420/health')"]
      interval: 10s
      start_period: 30s
    # A server gives its requests 30 seconds, and then saves the audit log.
    stop_grace_period: 45s

  server2:
    <<: *server
    ports:
      - "127.0.0.1:8430:8420"

  worker:
    <<: *whilom
    command: [work, --all-tenants, --watch]

  whilom:
    <<: *whilom
    profiles: [cli]
    restart: "no"

volumes:
  neo4j-data:
  models:
