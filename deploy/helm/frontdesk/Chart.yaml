apiVersion: v2
name: frontdesk
description: The signed-in, durable chat frontend that a lender puts in front of its AI agent.
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
