"""Readable names for the public. They are drawn by chance, so nothing leads back to a person."""

from collections.abc import Collection
from itertools import count
from random import Random, SystemRandom

_LOOKS = """
    Amber Arctic Azure Bold Breezy Bright Brisk Bronze Calm Cedar Cobalt Copper Coral Cosmic Crimson
    Crystal Dapper Daring Desert Eager Emerald Fleet Frosty Gentle Golden Granite Hazel Indigo Ivory
    Jade Jolly Keen Lively Lunar Maple Marble Mellow Merry Misty Noble Olive Polar Quiet Royal Ruby
    Scarlet Silver Solar Steady Sunny Swift Teal Topaz Velvet Violet
"""
_ANIMALS = """
    Albatross Alpaca Antelope Badger Bison Condor Crane Curlew Dolphin Eagle Egret Elk Ermine Falcon
    Finch Gazelle Gecko Grouse Hare Hedgehog Heron Ibex Jaguar Kestrel Koala Lapwing Lark Lemur
    Leopard Lynx Magpie Marmot Marten Narwhal Ocelot Orca Osprey Otter Owl Panda Pelican Penguin
    Plover Puffin Raven Reindeer Salmon Sparrow Starling Swan Tern Tiger Toucan Wombat Zebra
"""
_TRIES = 50  # after which a number is added


def draw_alias(taken: Collection[str], chance: Random | None = None) -> str:
    chance = chance or SystemRandom()
    for tries in count():
        alias = f"{chance.choice(_LOOKS.split())} {chance.choice(_ANIMALS.split())}"
        alias += f" {chance.randrange(2, 100)}" if tries > _TRIES else ""
        if alias not in taken:
            break
    return alias
