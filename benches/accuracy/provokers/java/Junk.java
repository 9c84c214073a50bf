import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;

/** Seeded arguments of any type: plain values, and objects that earlier calls returned. */
final class Junk {
    private static final int KEPT_PER_CLASS = 6;
    // No extremes: libraries loop or allocate by these.
    private static final int[] INTS = {0, 0, 1, 1, 2, 3, 5, 12, 31, 61, 400, 2001, 70_000, -1, -30};
    private static final long[] LONGS = {0, 1, -1, 86_400_000, 1L << 40, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] DOUBLES = {0, 1.5, -2.25, 1e30, Double.NaN};
    private static final String[] TEXTS = {
        "", " ", "plum", "plum fig", "12", "-7.5", "0x", "1/0", "2031-19-45", "2001-02-03", "P1D",
        "+25:00", "yyyy-MM", "en_", "en_gb", "EN", "e1_GB_x", "_G", "{0,", "{a}", "'", "\\u12"
    };

    private final Random random = new Random(1);
    private final Map<Class<?>, List<Object>> kept = new LinkedHashMap<>();
    private final Map<Class<?>, List<Object>> fitting = new HashMap<>();

    Junk() {
        for (Object value : List.of(
                "plum", 7, 2.5, new Date(0), new GregorianCalendar(2001, 1, 3), Locale.UK,
                TimeZone.getTimeZone("UTC"), String.class, int.class, Thread.State.class,
                new ArrayList<>(), new ArrayList<>(Arrays.asList("plum", null)), new HashMap<>(),
                new StringBuffer(), new IllegalStateException("plum"))) {
            keep(value);
        }
    }

    void keep(Object value) {
        List<Object> siblings = kept.computeIfAbsent(value.getClass(), type -> new ArrayList<>());
        if (siblings.size() < KEPT_PER_CLASS) {
            siblings.add(value);
            fitting.forEach((type, values) -> {
                if (type.isInstance(value)) {
                    values.add(value);
                }
            });
        }
    }

    /** A kept object of the type, or null if there is none yet. */
    Object instance(Class<?> type) {
        List<Object> values = fitting.computeIfAbsent(type, wanted -> new ArrayList<>(
                kept.values().stream().flatMap(List::stream).filter(wanted::isInstance).toList()));
        return values.isEmpty() ? null : values.get(random.nextInt(values.size()));
    }

    Object argument(Class<?> type) {
        if (type.isPrimitive()) {
            return primitive(type.getName());
        }
        if (random.nextInt(6) == 0) {
            return null;
        }
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), random.nextInt(4));
            for (int index = 0; index < Array.getLength(array); index++) {
                Array.set(array, index, argument(type.getComponentType()));
            }
            return array;
        }
        boolean text = type == String.class || type.isAssignableFrom(String.class) && random.nextBoolean();
        return text ? TEXTS[random.nextInt(TEXTS.length)] : instance(type);
    }

    private Object primitive(String type) {
        int number = INTS[random.nextInt(INTS.length)];
        return switch (type) {
            case "boolean" -> random.nextBoolean();
            case "char" -> "a7Z ~".charAt(random.nextInt(5));
            case "byte" -> (byte) number;
            case "short" -> (short) number;
            case "int" -> number;
            case "long" -> LONGS[random.nextInt(LONGS.length)];
            case "float" -> (float) DOUBLES[random.nextInt(DOUBLES.length)];
            default -> DOUBLES[random.nextInt(DOUBLES.length)];
        };
    }
}
