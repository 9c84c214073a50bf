<?php

// Calls a class's static methods with junk and prints what they throw.
// Usage: junk_calls.php AUTOLOADER CLASS

declare(strict_types=1);

const CALLS_PER_METHOD = 200;

function junk(): mixed
{
    $values = [
        null, true, false, 0, 1, -1, 7, 2.5, '', ' ', 'plum', 'Plum Fig', '12', '/^fig$/', 'stdClass',
        'Countable', [], [1, 1], ['plum' => null], ['plum', 'fig'], new stdClass(), new ArrayObject([1]),
    ];
    return $values[mt_rand(0, count($values) - 1)];
}

/** @return list<array{string, int}> */
function frames(Exception $error): array
{
    $frames = [[$error->getFile(), $error->getLine()]];
    foreach ($error->getTrace() as $frame) {
        if (isset($frame['file'], $frame['line'])) {
            $frames[] = [$frame['file'], $frame['line']];
        }
    }
    return $frames;
}

function provoke(ReflectionMethod $method): void
{
    for ($call = 0; $call < CALLS_PER_METHOD; $call++) {
        $arguments = [];
        while (count($arguments) < $method->getNumberOfRequiredParameters()) {
            $arguments[] = junk();
        }
        try {
            $method->invokeArgs(null, $arguments);
        } catch (Exception $error) {
            echo json_encode([
                'error_class' => $error::class,
                'message' => $error->getMessage(),
                'trace' => "PHP Fatal error:  Uncaught $error\n"
                    . "  thrown in {$error->getFile()} on line {$error->getLine()}",
                'frames' => frames($error),
            ], JSON_THROW_ON_ERROR), "\n";
        } catch (Error) {
            // The engine throws these, not the library.
            continue;
        }
    }
}

error_reporting(0);
mt_srand(1);
require $argv[1];
foreach ((new ReflectionClass($argv[2]))->getMethods(ReflectionMethod::IS_PUBLIC) as $method) {
    if ($method->isStatic()) {
        provoke($method);
    }
}
