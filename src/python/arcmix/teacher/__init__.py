"""The `arcmix-teacher` command: a transformer that labels text for arcmix to learn from.

Its modules are no public interface, and nothing else in arcmix imports them.
"""
