name: whilom

services:
  neo4j:
    image: neo4j:5.26.30-community
    environment:
      NEO4J_AUTH: "neo4j/${WHILOM_NEO4J_PASSWORD:?set it to a password of 8 or more characters, with no slash}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 2g
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", "wget -q -O /dev/null http://localhost:7474"]
      interval: 5s
      retries: 40

  whilom:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    profiles: [cli]
    environment:
      WHILOM_STORE: bolt://neo4j:7687
      WHILOM_NEO4J_PASSWORD: "${WHILOM_NEO4J_PASSWORD:?set it to a password of 8 or more characters, with no slash}"
    depends_on:
      neo4j:
        condition: service_healthy

volumes:
  neo4j-data:
