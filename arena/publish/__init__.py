"""Standings for people and programs: tables and the static site."""
