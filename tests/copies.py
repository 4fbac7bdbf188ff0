"""Near copies of a picture, as people and augmentation tools make them."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter
from scipy.ndimage import gaussian_filter


def scenery(count, shape=(80, 96), seed=0):
    """Unrelated RGB pictures with detail at every scale, as photographs have."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(count):
        layers = [
            s * gaussian_filter(rng.normal(size=(*shape, 3)), (s, s, 1)) for s in (1, 2, 4, 8)
        ]
        found.append((128 + 130 * sum(layers)).clip(0, 255).astype(np.uint8))
    return found


def resaved(image, rng):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=int(rng.integers(60, 90)))
    return Image.open(file)


def resized(image, rng):
    factors = rng.uniform(0.5 if min(image.size) > 64 else 0.85, 1.5, 2)
    return image.resize((factors * image.size).round().astype(int).tolist())


def flipped(image, rng):
    """Mirrored, upside down, or turned by quarters."""
    return image.transpose(Image.Transpose(int(rng.integers(7))))


def turned(image, rng):
    angle, fill = rng.choice([-1, 1]) * rng.uniform(2, 15), rng.choice(["black", "white", "grey"])
    return image.rotate(angle, Image.Resampling.BILINEAR, rng.random() < 0.25, fillcolor=str(fill))


def cropped(image, rng, most=0.3):
    size = np.array(image.size)
    kept = (size * rng.uniform(1 - most, 0.95)).round()
    corner = (rng.random(2) * (size - kept)).round()
    return image.crop((*corner, *(corner + kept))).resize(image.size)


def relit(image, rng):
    gamma = rng.uniform(0.7, 1.4)
    image = image.point(lambda value: round(255 * (value / 255) ** gamma))
    return ImageEnhance.Brightness(image).enhance(rng.uniform(0.7, 1.3))


def blurred(image, rng):
    return image.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 0.7 + min(image.size) / 150)))


def noisy(image, rng):
    pixels = np.asarray(image)
    noise = rng.uniform(3, 12) * rng.standard_normal(pixels.shape, np.float32)
    return Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))


def greyed(image, rng):
    return image.convert("L")


def mixed(image, rng):
    """Flipped, cropped by up to a fifth, turned, relit, perhaps blurred or noisy, and saved."""
    image = relit(turned(cropped(flipped(image, rng), rng, 0.2), rng), rng)
    return resaved((blurred, noisy, greyed, resized)[rng.integers(4)](image, rng), rng)


KINDS = (resaved, resized, flipped, turned, cropped, relit, blurred, noisy, greyed, mixed)


def copy_of(pixels, kind, rng):
    return np.asarray(kind(Image.fromarray(pixels), rng))
