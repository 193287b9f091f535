"""500 enemies follow one distance field. Click to add or remove a tower; one that blocks every path is rejected.

Requires pygame-ce. Run `python examples/tower_defence.py`.
"""

import argparse
import itertools

import numpy as np
import pygame

import pymaze

MAP_SHAPE = (27, 45)
SPAWN_POINT, BASE_POINT = (13, 0), (13, 44)
ENEMY_COUNT = 500
MAX_HEALTH, DAMAGE_PER_FRAME, TOWER_RANGE_TILES = 100.0, 20.0, 4.5
TILE_SIZE_PX, STATUS_BAR_HEIGHT_PX = 22, 34
MAP_WIDTH_PX, MAP_HEIGHT_PX = MAP_SHAPE[1] * TILE_SIZE_PX, MAP_SHAPE[0] * TILE_SIZE_PX
FRAMES_PER_SECOND = 60


class Game:
    """The state and rules of the game, without input or rendering."""

    def __init__(self, seed: int):
        rng = np.random.default_rng(seed)
        self.obstacle_mask = rng.random(MAP_SHAPE) < 0.1
        self.obstacle_mask[SPAWN_POINT[0]] = False
        self.towers: set[tuple[int, int]] = set()
        self.finder = pymaze.Pathfinder(self.obstacle_mask, diagonal=True)
        self.field = self.finder.field(BASE_POINT)
        self.next_points = np.tile(SPAWN_POINT, (ENEMY_COUNT, 1))  # the tile that each enemy is moving to
        self.positions = self.next_points.astype(float)
        self.health = np.full(ENEMY_COUNT, MAX_HEALTH)
        self.speeds = rng.uniform(0.04, 0.16, ENEMY_COUNT)  # tiles per frame
        self.draw_offsets = rng.uniform(-0.35, 0.35, (ENEMY_COUNT, 2))
        self.shots: list[tuple[np.ndarray, np.ndarray]] = []
        self.destroyed_count = self.escaped_count = 0
        self.message = "Click to add or remove a tower"

    def toggle_tower(self, point: tuple[int, int]) -> None:
        """Add or remove a tower at `point`, unless the spawn point or an enemy would have no path to the base."""
        if self.obstacle_mask[point] or point in (SPAWN_POINT, BASE_POINT):
            return
        self.finder.update(point, wall=point not in self.towers)
        field = self.finder.field(BASE_POINT)
        if np.isinf(field.distance[SPAWN_POINT]) or np.isinf(field.distance[*self.next_points.T]).any():
            self.finder.update(point, wall=False)
            self.message = "A tower there would block every path"
            return
        self.field = field
        self.towers ^= {point}

    def advance_frame(self) -> None:
        """Move the enemies, fire the towers, and respawn the enemies that were destroyed or reached the base."""
        displacements = self.next_points - self.positions
        distances = np.linalg.norm(displacements, axis=1)
        self.positions += displacements * (self.speeds / np.maximum(distances, self.speeds))[:, None]
        arrived_mask = distances <= self.speeds
        escaped_mask = arrived_mask & (self.next_points == BASE_POINT).all(axis=1)
        self.next_points[arrived_mask] = self.field.step(self.next_points[arrived_mask])

        self.fire_towers()
        destroyed_mask = self.health <= 0
        self.destroyed_count += int(destroyed_mask.sum())
        self.escaped_count += int(escaped_mask.sum())
        respawn_mask = destroyed_mask | escaped_mask
        self.next_points[respawn_mask] = self.positions[respawn_mask] = SPAWN_POINT
        self.health[respawn_mask] = MAX_HEALTH

    def fire_towers(self) -> None:
        """Damage the nearest enemy in range of each tower."""
        self.shots = []
        for tower in map(np.array, self.towers):
            distances = np.linalg.norm(self.positions - tower, axis=1)
            enemy_index = distances.argmin()
            if distances[enemy_index] <= TOWER_RANGE_TILES:
                self.health[enemy_index] -= DAMAGE_PER_FRAME
                self.shots.append((tower, self.positions[enemy_index] + self.draw_offsets[enemy_index]))


def convert_to_pixels(positions: np.typing.ArrayLike) -> list:
    """Convert `(row, col)` grid positions to `(x, y)` screen coordinates."""
    return ((np.asarray(positions)[..., ::-1] + 0.5) * TILE_SIZE_PX + (0, STATUS_BAR_HEIGHT_PX)).tolist()


def draw_game(screen: pygame.Surface, font: pygame.font.Font, game: Game) -> None:
    screen.fill("#161b26")
    screen.fill("#27402f", (0, STATUS_BAR_HEIGHT_PX, MAP_WIDTH_PX, MAP_HEIGHT_PX))
    for top_left in convert_to_pixels(np.argwhere(game.obstacle_mask) - 0.5):
        pygame.draw.rect(screen, "#66707c", (*top_left, TILE_SIZE_PX - 1, TILE_SIZE_PX - 1), border_radius=5)
    path_pixels = convert_to_pixels(game.field.path(SPAWN_POINT))
    pygame.draw.lines(screen, "#4f7a5c", closed=False, points=path_pixels, width=4)
    for center, health in zip(convert_to_pixels(game.positions + game.draw_offsets), game.health, strict=True):
        pygame.draw.circle(screen, (255, 70 + int(1.5 * health), 60), center, 3)
    for tower, target in game.shots:
        pygame.draw.line(screen, "#bfe6ff", convert_to_pixels(tower), convert_to_pixels(target))
    colors = {SPAWN_POINT: "#e2503c", BASE_POINT: "white"} | dict.fromkeys(game.towers, "#4aa3ff")
    for point, color in colors.items():
        pygame.draw.circle(screen, color, convert_to_pixels(point), TILE_SIZE_PX * 0.45)
    status = f"Destroyed {game.destroyed_count}    Escaped {game.escaped_count}    {game.message}"
    screen.blit(font.render(status, antialias=True, color="white"), (10, 9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, help="run this many frames without a frame rate limit, then exit")
    parser.add_argument("--screenshot", metavar="FILE", help="save the last frame")
    arguments = parser.parse_args()

    pygame.display.init()
    pygame.font.init()
    screen = pygame.display.set_mode((MAP_WIDTH_PX, MAP_HEIGHT_PX + STATUS_BAR_HEIGHT_PX))
    pygame.display.set_caption("Tower defense")
    font, clock, game = pygame.font.Font(None, 24), pygame.time.Clock(), Game(seed=1)
    for row in range(6, 19):
        game.toggle_tower((row, 14))
        game.toggle_tower((row + 4, 29))
    for _ in itertools.islice(itertools.count(), arguments.frames):
        if pygame.event.get(pygame.QUIT):
            break
        for click in pygame.event.get(pygame.MOUSEBUTTONDOWN):
            x, y = click.pos
            if click.button == pygame.BUTTON_LEFT and y >= STATUS_BAR_HEIGHT_PX:
                game.toggle_tower(((y - STATUS_BAR_HEIGHT_PX) // TILE_SIZE_PX, x // TILE_SIZE_PX))
        pygame.event.clear()
        game.advance_frame()
        draw_game(screen, font, game)
        pygame.display.flip()
        clock.tick(0 if arguments.frames else FRAMES_PER_SECOND)
    if arguments.screenshot:
        pygame.image.save(screen, arguments.screenshot)
    print(f"Destroyed {game.destroyed_count}, escaped {game.escaped_count}")


if __name__ == "__main__":
    main()
