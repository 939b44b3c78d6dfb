-- Makes records, and reads and writes their fields.
---@alias Fighter {health: integer, armour: integer, strength: integer}

---@type fun(attacker: Fighter, defender: Fighter)
local function strike(attacker, defender)
  defender.health = defender.health - (attacker.strength - defender.armour)
end

---@type fun(a: Fighter, b: Fighter): integer
local function duel(a, b)
  strike(a, b)
  if b.health > 0 then return duel(b, a) end
  return a.health
end

local sum = 0
for i = 1, 80000 do
  sum = sum + duel({health = 20 + i % 17, armour = 2, strength = 9}, {health = 30, armour = 3, strength = 8})
end
return sum
