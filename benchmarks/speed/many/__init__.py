"""The rows of an application that keeps many users as scopes of one tenant."""
