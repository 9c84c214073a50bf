import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Calls a JAR's public API with junk and prints what it throws. Arguments: JAR AVOID_REGEX. */
final class JunkCalls {
    private static final int PASSES = 3;
    private static final int CALLS_PER_PASS = 25;
    private static final Set<Class<?>> THROWN_BY_THE_JVM = Set.of(
            ClassCastException.class, ArrayIndexOutOfBoundsException.class,
            ArrayStoreException.class, NegativeArraySizeException.class);

    private final Junk junk = new Junk();
    private final Set<String> libraryClasses = new HashSet<>();
    private final Set<List<StackTraceElement>> places = new HashSet<>();

    private JunkCalls() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        JunkCalls calls = new JunkCalls();
        List<Executable> targets = calls.targets(arguments[0], Pattern.compile(arguments[1]));
        for (int pass = 0; pass < PASSES; pass++) {
            for (Executable target : targets) {
                calls.call(target);
            }
        }
    }

    private List<Executable> targets(String path, Pattern avoid) throws IOException, ClassNotFoundException {
        try (JarFile jar = new JarFile(path)) {
            jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class") && !name.contains("-"))
                    .forEach(name -> libraryClasses.add(name.replaceAll("\\.class$", "").replace('/', '.')));
        }
        List<Executable> targets = new ArrayList<>();
        for (String name : libraryClasses) {
            Class<?> type = Class.forName(name, false, JunkCalls.class.getClassLoader());
            Stream.<Executable>concat(Stream.of(type.getDeclaredConstructors()), Stream.of(type.getDeclaredMethods()))
                    .filter(target -> Modifier.isPublic(target.getModifiers()) && !target.isSynthetic())
                    .filter(target -> !avoid.matcher(name + "." + target.getName()).find())
                    .filter(Executable::trySetAccessible)
                    .forEach(targets::add);
        }
        targets.sort(Comparator.comparing(Executable::toString));
        return targets;
    }

    private void call(Executable target) throws IllegalAccessException {
        for (int count = 0; count < CALLS_PER_PASS; count++) {
            Object[] arguments = Stream.of(target.getParameterTypes()).map(junk::argument).toArray();
            try {
                Object result;
                if (target instanceof Method method) {
                    Object receiver = junk.instance(method.getDeclaringClass());
                    if (receiver == null && !Modifier.isStatic(method.getModifiers())) {
                        return;
                    }
                    result = method.invoke(receiver, arguments);
                } else {
                    result = ((Constructor<?>) target).newInstance(arguments);
                }
                if (result != null && libraryClasses.contains(result.getClass().getName())
                        && !(result instanceof Throwable)) {
                    junk.keep(result);
                }
            } catch (InstantiationException abstractClass) {
                return;
            } catch (InvocationTargetException thrown) {
                if (thrown.getCause() instanceof Error) {
                    return;
                }
                record(thrown.getCause());
            }
        }
    }

    private void record(Throwable error) {
        String message = error.getMessage();
        if (message == null || message.equals("/ by zero") || THROWN_BY_THE_JVM.contains(error.getClass())) {
            return;
        }
        // Objects.requireNonNull throws the text of its caller.
        List<StackTraceElement> stack = Arrays.stream(error.getStackTrace())
                .dropWhile(frame -> frame.getClassName().equals("java.util.Objects")).toList();
        if (stack.isEmpty() || !places.add(stack.subList(0, Math.min(2, stack.size())))) {
            return;
        }
        StringWriter trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        System.out.printf("{\"error_class\":%s,\"message\":%s,\"trace\":%s,\"frames\":[%s]}%n",
                quote(error.getClass().getName()), quote(message), quote(trace.toString()),
                stack.stream().map(JunkCalls::frame).collect(Collectors.joining(",")));
    }

    private static String frame(StackTraceElement frame) {
        String folder = frame.getClassName().replaceAll("[^.]*$", "").replace('.', '/');
        return "[" + quote(folder + frame.getFileName()) + "," + frame.getLineNumber() + "]";
    }

    private static String quote(String text) {
        return text.chars()
                .mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\'
                        ? String.format("\\u%04x", c) : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
